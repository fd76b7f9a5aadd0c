"""A short run. `python -m benchmarks.monkey` takes as many seeds and keys as you like."""

import pytest

from tests.support.monkey import run_monkey

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", [1, 3])
def test_no_crash_and_no_verdict_astray(tmp_path, seed):
    outcome = run_monkey(tmp_path, seed, presses=200)
    assert outcome.astray == []
    assert outcome.verdicts > 0
    assert len(outcome.screens) > 3
