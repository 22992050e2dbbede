import psutil
import pytest

from placeweave.store.engine import Engine
from placeweave.store.messages import LimitError, QueryError, TimeLimitError
from placeweave.store.worker import Isolated
from tests.querying import CRASHING, ENDLESS, TOWN, stored


def test_a_crash_or_an_overrun_costs_one_query_and_leaves_no_process(tmp_path):
    before = set(psutil.Process().children())
    backend = Isolated(stored(TOWN, tmp_path), timeout=1.5)
    engine = Engine(backend)
    for query, error, message in [
        (CRASHING, LimitError, "crashed"),
        (ENDLESS, TimeLimitError, "limit of 1.5 s"),
        ("ASK", QueryError, "not valid SPARQL"),
    ]:
        with pytest.raises(error, match=message):
            engine.query(query)
        assert engine.query("ASK { ?s a pw:HistoricSite }")
    backend.close()
    assert set(psutil.Process().children()) == before
