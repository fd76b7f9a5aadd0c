import json
import re

import pytest

from tests.support.scripts import verdicts


def rude_where_said(body):
    """It misses "Is polite" on an answer that says "Go away", and passes all else."""
    is_rude = "Go away" in body["messages"][-1]["content"]
    return verdicts(body, lambda text: not (is_rude and re.search("polite|courteous", text)))


@pytest.fixture
def judge(server):
    server.respond = rude_where_said
    return server.name("j")


@pytest.fixture
def logs(tmp_path):
    """Write a week's conversations, of which the first `rude` are rude."""

    def write(week, count=4, rude=1, **columns):
        rows = (
            {
                "prompt": f"Question {number} of week {week}",
                "response": "Go away." if number < rude else "Gladly.",
                **columns,
            }
            for number in range(count)
        )
        path = tmp_path / f"week{week}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


@pytest.fixture
def week(cli, logs, judge):
    """Import and judge a week of the project `bot`, and give its session's id."""

    def bring(number, *counts, **columns):
        session = cli("import", logs(number, *counts, **columns), "--project", "bot").out.strip()
        if number == 1:
            cli("criteria", "--add", "Is polite")
        assert cli("resume", *["-j", judge] * (number == 1)).code == 0
        return session

    return bring
