"""Sending a fix back to the model, whose reply is kept as a revision."""

import asyncio
import shutil
from contextlib import closing

import pytest

from rubricate.project.project import Project
from rubricate.store import results

SUITE = """\
system_file: system.md
tests:
  - prompt: Halve a number in Python.
    criteria: [{text: It halves, check: {runs: "assert halve(8) == 4"}}]
"""


def coder(body):
    system, *said = (message["content"] for message in body["messages"])
    divisor = 2 if "Take care" in system or len(said) > 1 else 3
    return f"```python\ndef halve(n):\n    return n / {divisor}\n```"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
@pytest.mark.parametrize(("system", "messages"), [("Write code.", 4), ("Take care.", 2)])
def test_a_revisions_code_is_run(run_suite, suite, server, system, messages):
    suite.write_text(SUITE)
    (file := suite.with_name("system.md")).write_text("Write code.")
    server.respond = coder
    run_suite("--run-code", judges=())
    file.write_text(system)

    async def revised(session):
        (fix,) = session.findings.fixes()
        session.findings.send_fix(fix.finding)
        await session.jobs_done()
        await session.aclose()
        return results.get(session.db.reader, fix.finding.claims[0].result_id)

    with closing(Project()) as project:
        graded = asyncio.run(revised(project.session()))
    sent = server.requests[-1]["messages"]
    assert (sent[0]["content"], len(sent)) == (system, messages)
    assert graded.turns[0].criteria[0].checked is False
    assert graded.attempt(graded.result.answers[-1]).criteria[0].checked is True
