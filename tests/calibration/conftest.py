import pytest

from rubricate.measure import audit


@pytest.fixture(autouse=True)
def one_order(monkeypatch):
    """A session's id is random, and with it the order of its draws, so a 95% bound could fail."""
    monkeypatch.setattr(audit, "digest", lambda session_id: "1")


@pytest.fixture
def calibration(cli):
    return lambda *session: cli("calibrate", *session, "--json").json


@pytest.fixture
def answer_draws(cli):
    """Draw, and mark each question as `truth` says of it."""

    def answer(count, truth, *options, grader="first"):
        drawn = cli("audit", "--draw", count, "--json", "--grader", grader, *options).json
        words = {True: "met", False: "not-met", None: "cant-tell"}
        lines = "".join(f"{each['id']} {words[truth(each)]}\n" for each in drawn)
        assert cli("mark", "-", "--grader", grader, stdin=lines).code == 0
        return drawn

    return answer
