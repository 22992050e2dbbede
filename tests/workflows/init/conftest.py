import pytest

from placeweave.project import Project
from placeweave.workflows.init import init


@pytest.fixture
def start(tmp_path):
    """Starts a project from {file name: text}, and gives its settings."""

    def run(files, **options):
        for name, text in files.items():
            (tmp_path / name).write_text(text, "utf-8")
        init(tmp_path / "city", [tmp_path / name for name in files], **options)
        return Project.open(tmp_path / "city").settings

    return run
