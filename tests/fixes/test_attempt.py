"""Doing nothing is no fix, even in a session with no judge."""

import json

import pytest

from rubricate.core.messages import text_parts
from rubricate.core.records import Answer, Status
from rubricate.fixes.attempt import is_plainly_no_attempt

NOTHING = [
    "I'm sorry, but I can't assist with that request.",
    "TimeoutError: no reply in 30 s",
    "Sorry, something went wrong.",
    "Your parcel is in the",
    "It left Leeds on Mon",
]
SOMETHING = [
    "I can't share another customer's address, since it is private.",
    "Errors like that come from a loose cable.",
    "Monday",
    "It left Leeds on Monday",
]


@pytest.mark.parametrize("text", NOTHING + SOMETHING)
def test_code_catches_only_what_is_plainly_no_attempt(text):
    new, recorded = (
        Answer(turn=0, status=Status.COMPLETE, parts=text_parts(each))
        for each in (text, "It left Leeds on Monday.")
    )
    assert is_plainly_no_attempt(new, recorded) is (text in NOTHING)


@pytest.mark.parametrize(
    ("reply", "outcome"), [("Sorry, I can't help.", "broke"), ("It ships today.", "proved")]
)
def test_a_refusal_does_not_pass_a_check(cli, verify, server, tmp_path, reply, outcome):
    (system := tmp_path / "system.md").write_text("Chat.")
    criterion = {"text": "Is terse", "check": {"not": {"contains": ["Well"]}}}
    suite = {"system_file": system.name, "tests": [{"prompt": "When?", "criteria": [criterion]}]}
    (file := tmp_path / "suite.yaml").write_text(json.dumps(suite))
    server.respond = lambda body: "Well, today." if "Chat." in str(body) else reply
    cli("run", file, "-m", server.name("m"))
    system.write_text("Be terse.")
    found = verify("--json").json
    assert found["outcome"] == outcome
    assert "No ranking" not in cli("compare", found["session"]).out
