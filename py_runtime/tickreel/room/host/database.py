"""Connecting to SQLite or PostgreSQL, and bringing the schema up to date."""

from pathlib import Path
from typing import Any

import sqlalchemy as sql

from tickreel.errors import TickreelError, Unsupported, UsageError
from tickreel.room.host.settings import HostSettings

SQLITE_FILE = "room.sqlite"
_PATIENCE_SECONDS = 5


class DatabaseFailed(TickreelError):
    """A database's error, with the driver's first line and no statement or value."""

    def __init__(self, error: sql.exc.SQLAlchemyError) -> None:
        cause = getattr(error, "orig", None) or error
        first_line = str(cause).strip().partition("\n")[0]
        super().__init__(f"The database fails: {first_line.rstrip('.')}.")


def connect(settings: HostSettings) -> sql.Engine:
    if settings.database is None:
        return _sqlite(settings.data / SQLITE_FILE)
    try:
        url = sql.make_url(settings.database)
    except (sql.exc.ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise UsageError("--database takes a URL such as postgresql://user@localhost/room.")
    # Without these, a server that vanishes would be waited for much longer.
    timeouts = {"connect_timeout": _PATIENCE_SECONDS, "tcp_user_timeout": 2000 * _PATIENCE_SECONDS}
    try:
        engine = sql.create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={name: value for name, value in timeouts.items() if name not in url.query},
            hide_parameters=True,
        )
    except ImportError:
        raise UsageError("PostgreSQL needs its driver; install tickreel[postgres].") from None

    @sql.event.listens_for(engine, "connect")
    def set_up(connection: Any, _: object) -> None:
        connection.execute("SET synchronous_commit = on")
        # A host that freezes in a commit must not keep the next from taking over.
        connection.execute(f"SET idle_in_transaction_session_timeout = '{2 * _PATIENCE_SECONDS}s'")
        connection.commit()

    return engine


def migrate(engine: sql.Engine) -> None:
    """All in one transaction, so that a kill leaves no half of a schema."""
    # Imported here, since it would double the start of each export.
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config()
    config.set_main_option("script_location", "tickreel.room.host:migrations")
    with engine.connect().execution_options(writes=True) as connection, connection.begin():
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError:
            raise Unsupported("A newer Tickreel has used this database; update this one.") from None


def _sqlite(path: Path) -> sql.Engine:
    url = sql.URL.create("sqlite", database=str(path))
    engine = sql.create_engine(
        url, connect_args={"timeout": _PATIENCE_SECONDS}, hide_parameters=True
    )

    @sql.event.listens_for(engine, "connect")
    def set_up(connection: Any, _: object) -> None:
        connection.isolation_level = None  # the driver would begin no transaction for a read
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")

    @sql.event.listens_for(engine, "begin")
    def begin(connection: sql.Connection) -> None:
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
