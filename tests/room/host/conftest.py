import json
import os
import secrets
import shutil

import cluster
import psycopg
import pytest
import sqlalchemy as sql
import tavern
from hosts import TAVERN, Host


@pytest.fixture
def folder(tmp_path):
    """Where the hosts of a test run."""
    (tmp_path / "world.json").write_text(json.dumps(tavern.world()))
    (tmp_path / "calls").touch()
    shutil.copy(tavern.__file__, tmp_path)
    return tmp_path


@pytest.fixture
def launch(folder):
    """Starts a host, and does not wait for it. None may print a traceback."""
    hosts = []

    def launch_host(*arguments, world=TAVERN, database=None, **options):
        chosen = ["--database", database] if database else []
        hosts.append(Host(folder, [*world, *chosen, *arguments], **options))
        return hosts[-1]

    yield launch_host
    for host in hosts:
        host.close()
    for host in hosts:
        assert "Traceback" not in host.output or "the cellar floods" in host.output, host.output


@pytest.fixture
def start(launch):
    return lambda *arguments, **options: launch(*arguments, **options).wait_until_open()


@pytest.fixture
def refusal(launch):
    """The message of a host that does not start."""

    def message(*arguments, **options):
        host = launch(*arguments, **options)
        assert host.exit_code() == 2, host.output
        return " ".join(host.output.split())

    return message


def _new_cluster():
    if cluster.find_binaries() is None:
        assert cluster.SETTING not in os.environ, "PostgreSQL is required, and has no initdb here"
        pytest.skip("PostgreSQL is not installed; Debian has it as the package postgresql")
    return cluster.Cluster()


@pytest.fixture
def own_cluster():
    """One that a test may crash."""
    with _new_cluster() as own:
        yield own


@pytest.fixture(scope="session")
def postgres_server():
    if cluster.SETTING in os.environ:
        yield os.environ[cluster.SETTING]
    else:
        with _new_cluster() as shared:
            yield shared.url


@pytest.fixture
def postgres(postgres_server):
    """The URL of an empty database."""
    name = f"tickreel_test_{secrets.token_hex(6)}"
    with psycopg.connect(postgres_server, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        yield sql.make_url(postgres_server).set(database=name).render_as_string(False)
        server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    """What --database gets, for each kind of store."""
    return None if request.param == "sqlite" else request.getfixturevalue("postgres")
