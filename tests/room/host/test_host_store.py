"""The store, on SQLite and on PostgreSQL."""

import contextlib
import threading
from dataclasses import replace

import pytest
import sqlalchemy as sql
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tickreel.errors import Unsupported
from tickreel.room.host import schema
from tickreel.room.host.database import DatabaseFailed, connect
from tickreel.room.host.recovery import resume_point_after
from tickreel.room.host.schema import JournalDamaged, JournalEntry, TakeRow, unpack
from tickreel.room.host.settings import HostSettings
from tickreel.room.host.store import Batch, RoomDatabase, TakenOver


@pytest.fixture
def settings(tmp_path, database):
    return HostSettings(tmp_path, database)


@pytest.fixture
def take_over(settings):
    with contextlib.ExitStack() as stack:

        def new_store():
            store = stack.enter_context(contextlib.closing(RoomDatabase(settings)))
            store.prepare()
            store.take_over()
            return store

        yield new_store


@pytest.fixture
def engine(settings):
    engine = connect(settings)
    yield engine
    engine.dispose()


def entries(first, kinds):
    return [
        JournalEntry(at, kind, b"\0\xff%d" % at) for at, kind in enumerate(kinds.split(), first)
    ]


def a_take(id="a", **fields):
    required = {"series": id, "name": "'; <b>é𝄞", "started": 1.7e9 + 0.25, "header": 1, "first": 2}
    required |= {"first_tick": 2**40, "last_tick": 2**41, "size": 2**33}
    return TakeRow(id=id, chat=True, continues=False, **required | fields)


def positions(engine):
    with engine.connect() as connection:
        return sorted(connection.scalars(sql.select(schema.journal.c.position)))


def test_the_migrations_build_the_schema(take_over, engine):
    take_over()
    options = {"version_table": "tickreel_version", "compare_server_default": True}
    with engine.connect() as connection:
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, schema.metadata) == []
        connection.execute(sql.text("ALTER TABLE tickreel_takes DROP COLUMN remark"))
        assert compare_metadata(context, schema.metadata) != []


def test_a_database_of_a_newer_version_is_refused(take_over, engine):
    take_over()
    with engine.begin() as connection:
        connection.execute(sql.text("UPDATE tickreel_version SET version_num = 'later'"))
    with pytest.raises(Unsupported, match="newer Tickreel"):
        take_over()


def test_what_is_committed_comes_back(take_over):
    first = take_over()
    made = first.prepare()
    written = entries(1, "header checkpoint ticks checkpoint ticks changes answer")
    takes = [a_take("z"), a_take("b", first=4, last=7, status="ready", verdict="verified")]
    first.commit(Batch(written, takes))
    second = take_over()
    assert second.prepare() == made._replace(fence=2, commits=1, position=7)
    assert second.tail() == written[3:]
    assert second.takes() == takes
    second.commit(Batch(takes=[replace(takes[0], status="sealed")], forgotten=["b"]))
    assert [(take.id, take.status) for take in second.takes()] == [("z", "sealed")]


def test_a_long_stretch_comes_whole_and_without_changes(take_over):
    store, written = take_over(), entries(1, "ticks changes " * 700)
    store.commit(Batch(written))
    assert list(store.stretch(3, 1397)) == written[2:1397:2]


def test_a_batch_is_written_whole_or_not_at_all(take_over, engine):
    store, written = take_over(), entries(1, "header checkpoint")
    with pytest.raises(DatabaseFailed) as failure:
        store.commit(Batch(written, [a_take(name="private", first=None)]))
    assert "private" not in str(failure.value)
    assert positions(engine) == []
    store.commit(Batch(written, [a_take()]))
    assert positions(engine) == [1, 2]


def test_a_commit_whose_answer_was_lost_is_written_once(take_over, engine):
    store, batch = take_over(), Batch(entries(1, "header checkpoint"))
    before = store._row
    store.commit(batch)
    store._row = before
    store.commit(batch)
    store.commit(Batch(entries(3, "ticks")))
    assert positions(engine) == [1, 2, 3]


def test_a_replaced_host_writes_nothing(take_over, engine):
    old = take_over()
    old.commit(Batch(entries(1, "header checkpoint checkpoint"), [a_take()]))
    new = take_over()
    for batch in (
        Batch(),
        Batch(entries(4, "ticks")),
        Batch(takes=[a_take(name="Another name")]),
        Batch(forgotten=["a"], prune=[range(9)]),
    ):
        with pytest.raises(TakenOver):
            old.commit(batch)
    assert (positions(engine), new.takes()) == ([1, 2, 3], [a_take()])


def test_a_takeover_amid_commits_sees_all_that_was_acknowledged(take_over):
    old, committed, has_begun = take_over(), [], threading.Event()

    def write():
        with contextlib.suppress(TakenOver):
            while True:
                old.commit(Batch(entries(len(committed) + 1, "checkpoint")))
                committed.append(len(committed) + 1)
                has_begun.set()
                threading.Event().wait(0.002)

    writer = threading.Thread(target=write, daemon=True)
    writer.start()
    has_begun.wait()
    seen = take_over().tail()
    writer.join()
    assert [entry.position for entry in seen] == committed[-1:]


def test_a_host_stops_when_a_backup_is_put_under_it(take_over, engine):
    store = take_over()
    store.commit(Batch())
    with engine.begin() as connection:
        connection.execute(schema.room.update().values(commits=0))
    with pytest.raises(TakenOver):
        store.commit(Batch())


def test_pruning_keeps_what_a_take_or_a_restart_needs(take_over, engine):
    store = take_over()
    kinds = "header checkpoint ticks checkpoint ticks changes answer checkpoint ticks "
    kinds += "header checkpoint ticks header checkpoint ticks changes checkpoint ticks changes"
    sealed = a_take(first=4, last=8, status="ready")
    running = a_take("b", header=13, first=14)
    store.commit(Batch(entries(1, kinds), [sealed, running], prune=[range(17)]))
    assert positions(engine) == [1, 4, 5, 7, 8, 13, 14, 15, 17, 18, 19]
    store.commit(Batch(takes=[replace(sealed, status="removed")], prune=[range(4, 9)]))
    assert positions(engine) == [13, 14, 15, 17, 18, 19]


def test_damage_in_the_journal_is_named():
    with pytest.raises(JournalDamaged, match="entry 7 cannot be read"):
        unpack(JournalEntry(7, "ticks", b"not zlib"))
    with pytest.raises(JournalDamaged, match="an entry after 1 is missing"):
        resume_point_after([*entries(1, "checkpoint"), *entries(3, "ticks")])
