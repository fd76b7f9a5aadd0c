"""Killing the app at a seeded random moment, and checking that nothing was lost."""

import json
import os
import random
import re
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing

from tests.support.scripts import criteria_in, verdicts
from tests.support.server import ScriptedServer, answer
from tests.support.terminal import RUBRICATE, Terminal

TESTS, CONCURRENCY = 24, 3
CALLS = 2 * TESTS


def _call(body):
    return body["model"], re.search(r"Task \d+", str(body["messages"]))[0]


def _respond(body):
    return answer(verdicts(body) if criteria_in(body) else "Some words. " * 15, pause=0.001)


def kill_once(folder, seed):
    """Gives how many verdicts the screen had shown as saved, and how many calls were stored."""
    chance = random.Random(seed)
    tests = [{"prompt": f"Task {n}.", "criteria": ["A", "B"]} for n in range(TESTS)]
    (folder / "suite.yaml").write_text(json.dumps({"tests": tests}))
    with ScriptedServer(_respond) as server:
        models = ["-m", f"openai:m@{server.url}", "-j", f"openai:j@{server.url}"]
        command = [*RUBRICATE, "run", folder / "suite.yaml", *models, "--concurrency", CONCURRENCY]
        with Terminal(*command, RUBRICATE_HOME=folder) as terminal:
            terminal.wait_for("reviewed")
            end = time.perf_counter() + chance.uniform(0, 2)
            while time.perf_counter() < end:
                terminal.send(chance.choice("mxa>"))
                terminal.read_for(chance.uniform(0, 0.06))
            terminal.process.kill()
            terminal.wait()
        shown = max(map(int, re.findall(r"(\d+)/\d+ reviewed", terminal.text)))
        labels, stored = _stored(folder / "rubricate.db")
        assert labels >= shown, f"seed {seed}: {shown} verdicts were shown, and {labels} stored"
        resumed = subprocess.run(
            [*RUBRICATE, "resume"],
            env=os.environ | {"RUBRICATE_HOME": str(folder)},
            capture_output=True,
        )
        assert resumed.returncode == 0, resumed.stderr
        asked = Counter(map(_call, server.requests))
    repeated = {call for call, times in asked.items() if times > 1}
    assert (len(asked), repeated & stored) == (CALLS, set()), f"seed {seed}"
    assert len(repeated) <= CONCURRENCY, f"seed {seed}: more were repeated than were in flight"
    assert _stored(folder / "rubricate.db") == (labels, set(asked))
    return shown, len(stored)


def _stored(path):
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        people = "SELECT count(DISTINCT answer_id || claim) FROM opinions WHERE source = 'person'"
        rows = db.execute(
            "SELECT position, calls.id FROM results JOIN answers ON result_id = results.id "
            "LEFT JOIN calls ON answer_id = answers.id"
        ).fetchall()
        done = {("m", f"Task {n}") for n, _ in rows} | {
            ("j", f"Task {n}") for n, call in rows if call
        }
        return db.execute(people).fetchone()[0], done
