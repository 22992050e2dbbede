import shutil
from functools import cache

import pytest

from placeweave.workflows.embed.training import train
from tests.workflows.embed import port


@cache
def _trained(temporary):
    (folder := temporary / "port").mkdir()
    train(port.write(folder))
    return folder


@pytest.fixture
def town(tmp_path_factory):
    """The synthetic town with its three models, trained once in a process. Only read it."""
    return _trained(tmp_path_factory.getbasetemp())


@pytest.fixture
def own_town(town, tmp_path):
    return shutil.copytree(town, tmp_path / "port")
