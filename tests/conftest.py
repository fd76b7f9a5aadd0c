import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.support.fixtures", "tests.support.real_models"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the real home folder or the real desktop's clipboard."""
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("RUBRICATE_HOME", str(folder))
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "TMUX"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture(scope="session")
def shared():
    """A folder of public data and recorded server replies, kept outside the project."""
    folder = os.environ.get("RUBRICATE_SHARED")
    if not folder:
        pytest.skip("RUBRICATE_SHARED does not name the folder of reference data")
    return Path(folder)
