"""What becomes of the verdicts that an earlier version's checks gave."""

import pytest

from rubricate.grading import checks

SUITE = """
tests:
- id: den
  prompt: Furnish a den.
  criteria: [Includes a table, At most 9 words, At most 3 words]
"""


@pytest.fixture
def outdated(run_suite, suite, server, monkeypatch):
    """A session with no judge, in which an earlier version failed every criterion."""
    suite.write_text(SUITE)
    respond = server.respond
    server.respond = lambda _: "Buy a pine table."
    with monkeypatch.context() as earlier:
        earlier.setattr(checks, "VERSION", "2")
        earlier.setattr(checks, "check_for", lambda *_: checks.parse_check({"tables": 1}))
        run_suite(judges=())
    server.respond = respond


def checked(criteria):
    return [each["check"] and each["check"]["met"] for each in criteria()]


def test_a_session_opens_with_the_verdicts_that_it_stored(outdated, criteria):
    assert checked(criteria) == [False, False, False]


def test_new_work_withdraws_or_replaces_an_outdated_check(outdated, cli, server, criteria):
    assert cli("resume", "-j", server.name("j"), "--headless").code == 0
    assert checked(criteria) == [None, True, False]
    assert [each["decided_by"] for each in criteria()] == ["judges", "check", "check"]


def test_a_withdrawn_check_stays_withdrawn_through_an_export(outdated, cli, criteria, tmp_path):
    cli("resume", "--headless")
    assert cli("export", "-o", tmp_path / "den.json").code == 0
    assert cli("delete", cli("export").json["session"]["id"], "--yes").code == 0
    assert cli("import", tmp_path / "den.json").code == 0
    assert checked(criteria) == [None, True, False]
