import pytest

from serving import Server


@pytest.fixture(scope="session")
def server():
    with Server() as shared:
        yield shared
