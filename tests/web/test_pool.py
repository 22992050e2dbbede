import asyncio

import psutil
import pytest

from placeweave.project.serving import ServeSettings
from placeweave.store.messages import LimitError, Request, TimeLimitError
from placeweave.web.pool import BusyError, GoneError, Pool
from tests.querying import CRASHING, ENDLESS, GREEDY, TOWN, cross_join, stored

QUICK = "ASK { ?s a pw:HistoricSite }"
COUNT = f"SELECT (COUNT(*) AS ?n) {{ {cross_join(7)} }}"


@pytest.fixture
def with_pool(tmp_path):
    """Runs a scenario, and then checks that the pool still answers and leaves no process."""
    source = stored(TOWN, tmp_path)

    async def play(scenario, settings):
        before, pool = set(psutil.Process().children()), Pool(ServeSettings(workers=1, **settings))

        def ask(text, left=None):
            async def gone():
                return bool(left and left.is_set())

            return asyncio.ensure_future(pool.answer(source, Request(text), gone))

        try:
            await scenario(ask)
            assert b"true" in (await ask(QUICK)).body
        finally:
            await pool.close()
        assert set(psutil.Process().children()) == before

    return lambda scenario, **settings: asyncio.run(play(scenario, settings))


@pytest.mark.parametrize(
    ("query", "settings", "error", "reason"),
    [
        (ENDLESS, {"timeout": 3}, TimeLimitError, "limit of 3 s"),
        (GREEDY, {"memory_mb": 100}, LimitError, "limit of 100 MB"),
        (CRASHING, {}, LimitError, "crashed"),
    ],
    ids=["time", "memory", "crash"],
)
def test_a_query_over_a_limit_costs_only_itself(with_pool, query, settings, error, reason):
    async def scenario(ask):
        with pytest.raises(error, match=reason):
            await ask(query)

    with_pool(scenario, **settings)


def test_quick_queries_pass_slow_ones_whose_work_stops_when_their_clients_leave(with_pool):
    async def scenario(ask):
        left = asyncio.Event()
        slow = [ask(ENDLESS, left) for _ in range(2)]
        for _ in range(3):
            await ask(QUICK)
        assert not any(query.done() for query in slow)
        left.set()
        for query in slow:
            with pytest.raises(GoneError):
                await query

    with_pool(scenario, slow_workers=1, timeout=600)


def test_a_slow_query_that_was_put_back_gets_its_turn(with_pool):
    async def scenario(ask):
        left = asyncio.Event()
        first = ask(ENDLESS, left)
        second = ask(COUNT)
        await ask(QUICK)
        await ask(QUICK)
        left.set()
        assert b'"10000000"' in (await second).body
        assert isinstance(first.exception(), GoneError)

    with_pool(scenario, slow_workers=1, timeout=600)


def test_a_slow_query_that_holds_nobody_up_is_left_to_finish(with_pool):
    async def scenario(ask):
        first = ask(ENDLESS)
        assert b'"10000000"' in (await ask(COUNT)).body
        first.cancel()
        await asyncio.wait([first])

    with_pool(scenario, slow_workers=1, timeout=600)


def test_a_full_queue_is_refused_at_once(with_pool):
    async def scenario(ask):
        *answers, refused = await asyncio.gather(
            *(ask(QUICK) for _ in range(4)), return_exceptions=True
        )
        assert [answer.form for answer in answers] == ["boolean"] * 3
        assert isinstance(refused, BusyError)

    with_pool(scenario, queue=2)
