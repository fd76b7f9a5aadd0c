import pytest

from rubricate.cli.main import run
from rubricate.core.errors import UserError
from rubricate.project.sessions import open_workspace
from rubricate.rubric.scorecards import queries
from rubricate.rubric.scorecards.selection import FAULTS, Order, flag_term, read_filter
from rubricate.store import sessions
from tests.scorecards.cards import chat, reply, sent, write_lines

REPLIES = {
    "a": reply(5, flags=["has-bug", "too chatty"], confidence=0.4),
    "b": reply(9, {"quality.correctness": 2}, flags=["clean-code"]),
    "c": "No.",
    "d": reply(2, flags=["has-bug", "incomplete"], confidence=0.9),
}


@pytest.fixture
def listed(tmp_path, judge):
    _, name = judge(lambda body: REPLIES[sent(body).partition("Task ")[2][0]])
    path = write_lines(tmp_path / "rows.jsonl", *(chat(f"Task {n}", id=n) for n in REPLIES))
    run(["score", str(path), "-j", name])
    workspace = open_workspace()
    db = workspace.db.reader

    def ids(text, order):
        found = queries.selected(db, sessions.find(db).id, read_filter(text, ["too chatty"]), order)
        return "".join(queries.line(db, result_id).test_id for result_id in found)

    yield ids
    workspace.close()


def test_filters_pick_by_score_confidence_flag_and_state(listed):
    expected = {
        "": "abcd",
        "quality>=5": "ab",
        "Complexity = 2": "d",
        "confidence<.5": "a",
        "has-bug, reasoning>2": "a",
        "-has-bug": "b",
        flag_term("too chatty"): "a",
        "unmapped": "a",
        "doubtful": "b",
        "failed -scored": "c",
    }
    assert {text: listed(text, Order()) for text in expected} == expected


def test_sorting_leaves_the_unscored_last(listed):
    assert listed("", Order("quality")) == "dabc"
    assert listed("", Order("confidence", descending=True)) == "dbac"
    assert listed("scored", Order(FAULTS, descending=True)) == "dab"


@pytest.mark.parametrize(
    ("text", "hint"),
    [("has-bugs", "'has-bug'"), ("qualty>3", "'quality'"), ("quality>x", "with a number")],
)
def test_a_bad_filter_suggests_a_remedy(text, hint):
    with pytest.raises(UserError, match=hint):
        read_filter(text)
