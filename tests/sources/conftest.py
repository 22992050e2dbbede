import pytest

from placeweave import sources
from placeweave.project.tables import TableSettings


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes under a name, and gives the path."""

    def save(content, name="sites.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def load(tmp_path, write):
    """Loads the text of a CSV file with the settings given."""

    def run(content, *, area=None, **settings):
        table = TableSettings(file=write(content).name, **settings)
        return sources.load(table, tmp_path.joinpath, area=area)

    return run
