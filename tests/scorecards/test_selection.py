import pytest

from rubricate.cli.main import run
from rubricate.core.errors import UserError
from rubricate.project.project import Project
from rubricate.rubric.search import queries
from rubricate.rubric.search.filters import read_filter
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
    project = Project()
    db = project.db.reader

    def ids(text):
        found = queries.find(db, sessions.find(db).id, read_filter(text, ["too chatty"]))
        return "".join(list(REPLIES)[position] for position in found.results)

    yield ids
    project.close()


def test_filters_pick_by_score_confidence_flag_and_state(listed):
    expected = {
        "": "abcd",
        "quality>=5": "ab",
        "Complexity = 2": "d",
        "confidence<.5": "a",
        "has-bug, reasoning>2": "a",
        "-has-bug": "b",
        '"too chatty"': "a",
        "quality.correctness<3 quality.overall>8": "b",
        "-noted has-bug": "ad",
        "missed": "",
        "unmapped": "a",
        "doubtful": "b",
        "failed -scored": "c",
    }
    assert {text: listed(text) for text in expected} == expected


def test_sorting_leaves_the_unscored_last(listed):
    assert listed("sort:quality") == "dabc"
    assert listed("sort:-confidence") == "dbac"
    assert listed("scored sort:-faults") == "dab"


@pytest.mark.parametrize(
    ("text", "hint"),
    [("has-bugs", "'has-bug'"), ("qualty>3", "'quality'"), ("quality>x", "with a number")],
)
def test_a_bad_filter_suggests_a_remedy(text, hint):
    with pytest.raises(UserError, match=hint):
        read_filter(text)
