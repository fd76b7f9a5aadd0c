"""A short run. `python -m benchmarks.monkey` takes as many seeds and keys as you like."""

import pytest
from textual.actions import parse
from textual.binding import Binding

from rubricate.tui import keys
from tests.support.monkey import run_monkey

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", [1, 3])
def test_no_crash_and_no_verdict_astray(tmp_path, seed):
    outcome = run_monkey(tmp_path, seed, presses=200)
    assert outcome.astray == []
    assert outcome.verdicts > 0
    assert len(outcome.screens) > 3


@pytest.mark.parametrize("screen", keys.SCREENS)
def test_each_key_of_a_screen_has_one_action_that_exists(screen):
    bindings = list(Binding.make_bindings(keys.SCREENS[screen]))
    assert len({binding.key for binding in bindings}) == len(bindings)
    for _, name, arguments in (parse(binding.action) for binding in bindings):
        assert name != "call" or callable(keys.function(arguments[0]))
