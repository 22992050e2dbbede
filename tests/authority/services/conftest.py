import pytest

from placeweave.authority.services import SERVICES, transport
from tests.mock_service import MockService


@pytest.fixture(autouse=True)
def mock(monkeypatch, tmp_path):
    """Stands in for every named service, so that no test can reach a live one."""
    monkeypatch.setenv("PLACEWEAVE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(transport, "RETRY_WAITS", (0.001, 0.001))
    with MockService() as service:
        for name in SERVICES:
            monkeypatch.setenv(transport.variable(name, "URL"), service.url)
        yield service
        service.shutdown()


@pytest.fixture
def sample(shared):
    return lambda name: (shared / "data" / "authority-formats" / name).read_bytes()
