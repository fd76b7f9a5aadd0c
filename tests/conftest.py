import compileall
import gc
import os
from pathlib import Path

import pytest
from hypothesis import is_hypothesis_test, settings

import rubricate
from rubricate.core.providers import PROVIDERS

pytest_plugins = ["tests.support.fixtures", "tests.support.idling", "tests.support.real_models"]

SLOW_FIXTURES = {"cli", "open_app", "builtin_models_dir", "shared"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_sessionstart():
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the source."""
    compileall.compile_dir(Path(rubricate.__file__).parent, quiet=1)


@pytest.hookimpl(tryfirst=True)  # before `-m` reads the marks
def pytest_collection_modifyitems(items):
    """Marks the tests that use a front end, a model, reference data or generated inputs."""
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames) or is_hypothesis_test(item.obj):
            item.add_marker(pytest.mark.slow)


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
    for name in (
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "TMUX",
        "RUBRICATE_PROJECT",
        *filter(None, variables),
    ):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture(scope="session")
def shared():
    """A folder of public data and recorded server replies, kept outside the project."""
    folder = os.environ.get("RUBRICATE_SHARED")
    if not folder:
        pytest.skip("RUBRICATE_SHARED does not name the folder of reference data")
    return Path(folder)
