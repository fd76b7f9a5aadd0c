"""Killing an import, an added criterion, the audit, `verify` and the migration, at seeded moments.

Each function yields once for each seed: whether the kill came before the work was finished.
"""

import json
import os
import random
import re
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

from rubricate.store.connection import SCHEMA_VERSION
from tests.support.labelled import matrix, write
from tests.support.scripts import criteria_in, verdicts
from tests.support.server import ScriptedServer, answer
from tests.support.terminal import RUBRICATE, Terminal

_RELEASED = Path(__file__).parents[1] / "released/1/database.sql"
_PATIENCE_SECONDS = 120


def _start(home, *command):
    return subprocess.Popen(
        [*RUBRICATE, *map(str, command)],
        env=os.environ | {"RUBRICATE_HOME": str(home)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def _run(home, *command):
    output, errors = (process := _start(home, *command)).communicate(timeout=_PATIENCE_SECONDS)
    assert process.returncode == 0, errors
    return output


def _rows(home, sql):
    with closing(sqlite3.connect(home / "rubricate.db")) as db:
        return db.execute(sql).fetchall()


def _contents(home):
    """How many rows each table has, and everything that people have said."""
    assert _rows(home, "PRAGMA integrity_check") == [("ok",)]
    tables = _rows(home, "SELECT name FROM sqlite_master WHERE type = 'table'")
    sizes = {name: _rows(home, f"SELECT count(*) FROM {name}") for (name,) in tables}
    said = "SELECT claim, author, value, reason FROM opinions WHERE source = 'person'"
    return sizes, sorted(_rows(home, said), key=repr)


def _copy(home, name):
    return shutil.copytree(home, home.with_name(f"{home.name}-{name}"))


def _begun(process, sign):
    """Waits for a file that shows that the work has begun. Starting Python is not worth a kill."""
    while not sign.exists() and process.poll() is None:
        time.sleep(0.001)
    return time.perf_counter()


def _killed_copies(home, command, seeds, sign="rubricate.db-wal"):
    """A copy in which the command ran whole, and then for each seed one in which it was killed."""
    with _start(whole := _copy(home, "whole"), *command) as process:
        began = _begun(process, whole / sign)
        while (whole / "rubricate.db-wal").exists() and process.poll() is None:
            time.sleep(0.001)
        span = time.perf_counter() - began
        errors = process.communicate(timeout=_PATIENCE_SECONDS)[1]
    assert process.returncode == 0, errors
    yield whole
    for seed in seeds:
        with _start(killed := _copy(home, seed), *command) as process:
            _begun(process, killed / sign)
            time.sleep(random.Random(seed).uniform(0, 1.1 * span))
            process.kill()
        yield killed


def _all_or_nothing(home, command, seeds, **when):
    before = _contents(home)
    copies = _killed_copies(home, command, seeds, **when)
    after = _contents(next(copies))
    assert after != before
    for killed in copies:
        # The product opens it first, since opening it here would mend what the kill left.
        unmigrated = _rows(_copy(killed, "peek"), "PRAGMA user_version") != [(SCHEMA_VERSION,)]
        _run(killed, "sessions")
        if midway := _contents(killed) != after:
            assert _contents(killed) == before, killed.name
            _run(killed, *command)
            assert _contents(killed) == after, killed.name
        yield midway or unmigrated


def _labelled(folder):
    _run(home := folder / "labelled", "import", write(folder / "rows.jsonl", matrix(*[40] * 4)))
    return home


def importing(folder, seeds):
    more = write(folder / "more.jsonl", matrix(*[60] * 4))
    yield from _all_or_nothing(_labelled(folder), ["import", more], seeds)


def adding_a_criterion(folder, seeds):
    yield from _all_or_nothing(_labelled(folder), ["criteria", "--add", "Is polite"], seeds)


def migrating(folder, seeds):
    (home := folder / "released").mkdir()
    with closing(sqlite3.connect(home / "rubricate.db")) as db:
        db.executescript(_RELEASED.read_text("utf-8"))
        db.execute("PRAGMA journal_mode = WAL")  # as release 1 left it
    yield from _all_or_nothing(home, ["sessions"], seeds, sign="rubricate.db.v1.backup")


def auditing(folder, seeds):
    """Every label that was shown is stored, and the audit goes on at the next draw."""
    rows = write(folder / "rows.jsonl", matrix(*[40] * 4, labelled=False))
    _run(home := folder / "unlabelled", "import", rows)
    order = _run(home, "audit", "--seed", 1, "--draw", 160).split()
    for seed in seeds:
        chance, killed, pressed = random.Random(seed), _copy(home, seed), []
        with Terminal(*RUBRICATE, "audit", RUBRICATE_HOME=killed) as terminal:
            terminal.wait_for("from 0 labels")
            for number in range(chance.randrange(2, 20)):
                pressed.append(chance.choice("mx"))
                terminal.send(pressed[-1])
                if number == 0:
                    terminal.wait_for("from 1 label")
                terminal.read_for(chance.uniform(0, 0.03))
            terminal.process.kill()
            terminal.wait()
        shown = max(map(int, re.findall(r"from (\d+) label", terminal.text)))
        left = _run(killed, "audit", "--draw", 160).split()
        values = _rows(killed, "SELECT value FROM opinions WHERE how = 'audit' ORDER BY rowid")
        stored = ["m" if value == "true" else "x" for (value,) in values]
        assert len(stored) >= shown, f"seed {seed}: {shown} were shown, and {len(stored)} stored"
        assert (stored, left) == (pressed[: len(stored)], order[len(stored) :]), f"seed {seed}"
        assert _contents(killed)
        yield len(stored) < len(pressed)


def _clerk(body):
    if criteria_in(body):
        return verdicts(body, lambda _: "Yours, Ada" in body["messages"][-1]["content"])
    return answer("It ships. Yours, Ada" if "Sign" in str(body) else "It ships.", pause=0.01)


def verifying(folder, seeds):
    """It leaves a whole proof with its session, or else no proof and no session in the list."""
    tests = [{"prompt": f"Where is {n}?", "criteria": ["Has a signature"]} for n in range(24)]
    (suite := folder / "desk.yaml").write_text(json.dumps({"system_file": "s.md", "tests": tests}))
    (system := folder / "s.md").write_text("Be brief.")
    with ScriptedServer(_clerk) as server:
        models = ["-m", f"openai:m@{server.url}", "-j", f"openai:j@{server.url}"]
        _run(home := folder / "desk", "run", suite, *models)
        system.write_text("Sign it.")
        command = ["verify", _failure(home)["id"]]
        copies = _killed_copies(home, command, seeds)
        after = _contents(next(copies))
        for killed in copies:
            proof = _failure(killed)["verification"]
            listed = json.loads(_run(killed, "sessions", "--json"))
            assert len(listed) == (2 if proof else 1), killed.name
            if not proof:
                _run(killed, *command)
            assert _contents(killed) == after, killed.name
            yield not proof


def _failure(home):
    return json.loads(_run(home, "fixes", "--grouped", "--json"))[0]


KILLED = (importing, adding_a_criterion, auditing, verifying, migrating)
