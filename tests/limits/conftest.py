import sys

import pytest

from tests.limits.capped import Child, command

# Only Linux enforces the cap on memory.
collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


@pytest.fixture(scope="session")
def child():
    child = Child()
    yield child
    child.stop()


@pytest.fixture
def capped(child, tmp_path):
    """Writes files and runs a command beside them, under the caps. Gives its messages."""

    def run(line, files=None, *, status=2):
        for name, content in (files or {}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        found, messages = child.call(tmp_path, command, *line.split())
        assert found == status, messages
        return messages

    return run
