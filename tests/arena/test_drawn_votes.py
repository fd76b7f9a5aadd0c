import csv
import json

import pytest

from tests.support.labelled import write


@pytest.fixture
def bring(cli, tmp_path):
    """Import 90 pairs, of which the judge gives a third to the model that says Short."""

    def bring(judged=True):
        rows = [
            {
                "prompt": f"Question {n}",
                "model_a": "long-7b",
                "response_a": f"Long {n}, says long-7b, and not short-7b",
                "model_b": "short-7b",
                "response_b": f"Short {n}",
                "judges": {"oracle": "a" if n % 3 else "b"} if judged else {},
            }
            for n in range(90)
        ]
        assert cli("import", write(tmp_path / "pairs.jsonl", rows)).code == 0

    return bring


def draw(cli, count, *options):
    return cli("audit", "--draw", count, "--json", *options).json


def vote(drawn):
    best = "Long" if int(drawn["prompt"].split()[1]) % 3 else "Short"
    return "first" if drawn["response"].startswith(best) else "second"


def board(cli):
    found = cli("leaderboard", "--json").json
    return found["basis"], found["models"][0]["label"], found["models"][0]["votes"]


def test_marks_on_drawn_pairs_correct_the_leaderboard(cli, bring):
    bring()
    drawn = draw(cli, 40)
    assert {each["response"][0] + each["second"]["response"][0] for each in drawn} == {"LS", "SL"}
    assert "oracle" not in json.dumps(drawn)
    for each in drawn:
        assert cli("mark", each["id"], vote(each)).code == 0
    assert board(cli) == ("corrected", "long-7b", 40)
    assert len(rest := draw(cli, 99)) == 50 and not any(each in drawn for each in rest)
    assert draw(cli, 99, "--second", "--grader", "other") == drawn
    assert draw(cli, 99, "--second") == []


def test_a_sheets_votes_wait_for_the_draws_that_were_skipped(cli, bring, tmp_path):
    bring()
    drawn, sheet = draw(cli, 40), tmp_path / "votes.csv"
    cli("audit", "--draw", 40, "-o", sheet)
    text = sheet.read_text("utf-8-sig")
    assert not any(name in text for name in ("long-7b", "short-7b", "oracle"))
    header, *rows = csv.reader(text.splitlines(keepends=True))
    assert rows[0][1].count("Question") == 1 and "Second answer: " in rows[0][1]

    def send_back(words):
        with sheet.open("w", newline="", encoding="utf-8") as file:
            filled = ([*row[:3], word, ""] for row, word in zip(rows, words, strict=True))
            csv.writer(file).writerows([header, *filled])
        return cli("import", sheet, "--grader", "expert")

    assert "Give first or second" in send_back(["yes"] * 40).err
    words = [vote(each).title() for each in drawn]
    ran = send_back([*words[:5], "", *words[6:]])
    assert "34 labels will count once" in ran.out + ran.err
    assert board(cli)[::2] == ("people", 5) and "34 votes will count" in cli("leaderboard").out
    assert draw(cli, 1) == [drawn[5]]
    cli("mark", drawn[5]["id"], "cant-tell")
    assert board(cli) == ("corrected", "long-7b", 39)


def test_pairs_that_no_judge_has_seen_are_drawn_only_by_name(cli, bring):
    bring(judged=False)
    assert draw(cli, 1) == []
    (drawn,) = draw(cli, 1, "--criterion", "Is the better answer")
    assert cli("mark", drawn["id"], "both-bad").code == 0
    assert board(cli)[::2] == ("people", 1)
