import compileall
import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

import rubricate
from rubricate.core.providers import PROVIDERS

pytest_plugins = ["tests.support.fixtures", "tests.support.real_models"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_sessionstart():
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the source."""
    compileall.compile_dir(Path(rubricate.__file__).parent, quiet=1)


def pytest_collection_finish():
    """The modules and the tests live to the end, so the collector need not walk them again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the real home folder, the desktop's clipboard or the user's servers."""
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("RUBRICATE_HOME", str(folder))
    variables = [name for each in PROVIDERS.values() for name in (each.key_env, each.url_env)]
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "TMUX", *filter(None, variables)):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture(scope="session")
def shared():
    """A folder of public data and recorded server replies, kept outside the project."""
    folder = os.environ.get("RUBRICATE_SHARED")
    if not folder:
        pytest.skip("RUBRICATE_SHARED does not name the folder of reference data")
    return Path(folder)
