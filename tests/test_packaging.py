"""Installed outside the checkout, the package has its files and runs the walkthroughs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.walkthroughs.reader import WALKTHROUGHS, Reader

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parent.parent
OPEN_THE_APP = """
import asyncio, rubricate
from rubricate.project.project import Project
from rubricate.tui.app import Rubricate

async def main():
    async with Rubricate(Project()).run_test() as pilot:
        await pilot.press("enter")
        print(rubricate.__file__, pilot.app.screen.query_one("CriteriaPane").styles.border_top[0])

asyncio.run(main())
"""


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


@pytest.fixture(scope="module", params=["wheel", "git"])
def environment(request, tmp_path_factory):
    """A virtual environment that has the base install and nothing else."""
    if not os.environ.get("CI"):
        pytest.skip("it installs packages, so only CI runs it")
    folder = tmp_path_factory.mktemp(request.param)
    source = f"git+{ROOT.as_uri()}"
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)  # it could stand in for the installed copy
        if request.param == "wheel":
            pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
            (source,) = folder.glob("*.whl")
        made = folder / "environment"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", made], check=True)
        pip("--python", made / "bin/python", "install", source)
        yield made


def test_an_installed_copy_runs_a_bundled_suite_with_its_styles(environment, tmp_path, server):
    def installed(program, *arguments):
        command = [environment / "bin" / program, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    summary = installed("rubricate", "run", "quick", "-m", server.name("m"), "-j", server.name("j"))
    location, border = installed("python", "-c", OPEN_THE_APP).split()
    assert "5 of 5 tests answered" in summary
    assert (Path(location).is_relative_to(environment), border) == (True, "round")


@pytest.mark.parametrize(("page", "last_file"), WALKTHROUGHS.items())
def test_an_installed_copy_runs_a_walkthrough(page, last_file, environment, tmp_path, server):
    Reader(page, environment / "bin", tmp_path, server).follow()
    assert (tmp_path / last_file).stat().st_size


def test_sql_is_only_in_the_store_and_in_a_features_queries():
    source = Path(__file__).parents[1] / "src/rubricate"
    runs_sql = re.compile(r"\bdb\.(?:rows|named_rows|value|column|insert|execute)\(")
    speaking = [path for path in source.rglob("*.py") if runs_sql.search(path.read_text("utf-8"))]
    assert speaking
    assert [p for p in speaking if p.parent.name != "store" and p.name != "queries.py"] == []
