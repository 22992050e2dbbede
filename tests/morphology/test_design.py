import re

import pytest

from placeweave.errors import InputError
from placeweave.morphology.design import Design
from placeweave.project.morphology import MorphSettings
from tests.morphology.towns import square_of_windows


def test_too_few_windows_come_with_settings_that_work():
    windows = square_of_windows(24, stride=100)
    with pytest.raises(InputError, match=r"90% rule leaves \d+ of 576 windows") as refusal:
        Design(windows, MorphSettings(block=600)).main_splits()
    remedies = dict(re.findall(r"(\w+) = ([\d.]+)", str(refusal.value)))
    assert {"share", "scale"} <= set(remedies)
    for name, value in remedies.items():
        settings = MorphSettings(**{"block": 600, name: float(value)})
        assert len(Design(windows, settings).main_splits()) == 5


def test_a_small_town_is_told_which_settings_to_change_together():
    windows = square_of_windows(13, stride=100)
    with pytest.raises(InputError, match=r"would work: \w+ = [\d.]+ and ") as refusal:
        Design(windows, MorphSettings()).main_splits()
    for remedy in str(refusal.value).split(", or "):
        changes = {name: float(value) for name, value in re.findall(r"(\w+) = ([\d.]+)", remedy)}
        assert len(Design(windows, MorphSettings(**changes)).main_splits()) == 5


def test_an_area_that_no_settings_fit_is_called_too_small():
    with pytest.raises(InputError, match="a larger area"):
        Design(square_of_windows(4, stride=100), MorphSettings()).main_splits()


def test_a_rule_that_keeps_little_earns_a_notice():
    windows = square_of_windows(24, stride=100)
    assert "share = " in Design(windows, MorphSettings(scale=1600, split="random")).notice
    assert Design(windows, MorphSettings(scale=600, split="random")).notice is None


def test_a_neighbourhood_of_one_window_is_refused():
    with pytest.raises(InputError, match="holds one window"):
        Design(square_of_windows(20, stride=600), MorphSettings(scale=1000)).main_splits()
