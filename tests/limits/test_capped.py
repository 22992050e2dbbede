"""The caps bite, so a refusal that passes has kept within them."""

from concurrent.futures.process import BrokenProcessPool

import pytest

from tests.limits.capped import MEMORY, Child


def test_the_caps_stop_what_exceeds_them(tmp_path):
    child = Child()
    with pytest.raises(MemoryError):
        child.call(tmp_path, bytearray, 2 * MEMORY)
    with pytest.raises(BrokenProcessPool):
        child.call(tmp_path, sum, range(10**10), seconds=0)
    child.stop()
