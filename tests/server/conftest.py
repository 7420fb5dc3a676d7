"""Each test drives the afid-server at $AFID_PREFIX on a repository of its own.

One that takes `place` or `server` runs once for each kind of storage; `local` is SQLite alone.
"""

import pytest
from harness import Place, Postgres, Seaweed


def pytest_configure(config):
    config.addinivalue_line("markers", "s3: needs SeaweedFS's `weed` on PATH")


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    cluster = Postgres(tmp_path_factory.mktemp("postgres"))
    yield cluster
    cluster.control("stop")


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory):
    service = Seaweed(tmp_path_factory.mktemp("seaweed"))
    try:
        service.await_start()
        yield service
    finally:
        service.stop()


@pytest.fixture(params=["sqlite", "postgres", pytest.param("s3", marks=pytest.mark.s3)])
def place(request, tmp_path):
    kind = request.param
    database = request.getfixturevalue("postgres").new_database() if kind != "sqlite" else None
    bucket = request.getfixturevalue("seaweed").new_bucket() if kind == "s3" else None
    with Place(tmp_path / "data", database, bucket) as made:
        yield made


@pytest.fixture
def server(place):
    return place.serve()


@pytest.fixture
def local(tmp_path):
    with Place(tmp_path / "data") as made:
        yield made
