"""Each walkthrough does what its page says, and prints what its page shows."""

import sysconfig

import pytest

from tests.walkthroughs.reader import WALKTHROUGHS, Reader

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("page", "last_file"), WALKTHROUGHS.items())
def test_a_walkthrough_works_from_start_to_end(page, last_file, tmp_path, server):
    Reader(page, sysconfig.get_path("scripts"), tmp_path, server).follow()
    assert (tmp_path / last_file).stat().st_size
