import subprocess
import sys

from rubricate.core.writing import write_whole

KILLED_WRITER = """
import os, sys
from pathlib import Path
from rubricate.core.writing import write_whole

def pieces():
    yield "half"
    os.kill(os.getpid(), 9)

write_whole(Path(sys.argv[1]), pieces())
"""


def test_the_next_file_written_clears_what_a_kill_left(tmp_path):
    (folder := tmp_path / "out").mkdir()
    (folder / ".download.part").write_text("Another program's")
    subprocess.run([sys.executable, "-c", KILLED_WRITER, folder / "first.csv"], timeout=60)
    assert len(list(folder.glob("*.part"))) == 2
    write_whole(folder / "second.csv", ["whole"])
    assert sorted(path.name for path in folder.iterdir()) == [".download.part", "second.csv"]


def test_a_file_that_is_still_being_written_is_left_alone(tmp_path):
    def pieces():
        yield "one "
        write_whole(tmp_path / "other.csv", ["other"])
        yield "two"

    write_whole(tmp_path / "slow.csv", pieces())
    assert (tmp_path / "slow.csv").read_text() == "one two"


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    (path := tmp_path / "export.json").touch(0o600)
    write_whole(path, ["secrets"])
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("secrets", 0o600)
