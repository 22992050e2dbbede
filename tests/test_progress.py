import logging
import time

from placeweave import progress as module
from placeweave.progress import log, progress, quietly


def test_work_that_never_advances_is_still_reported(monkeypatch, caplog):
    monkeypatch.setattr(module, "SECONDS_BETWEEN_LINES", 0.01)
    deadline = time.monotonic() + 30
    with caplog.at_level(logging.INFO, "placeweave"), progress("Sorting"):
        while not caplog.messages and time.monotonic() < deadline:
            time.sleep(0.01)
    assert caplog.messages[0] == "Sorting: under way"


def test_messages_come_back_after_a_quiet_block(caplog):
    with quietly():
        log.warning("hidden")
    log.warning("shown")
    assert caplog.messages == ["shown"]
