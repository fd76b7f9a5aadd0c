import json
import re
from contextlib import closing

import pytest

from rubricate.project.project import Project
from tests.support.labelled import write
from tests.support.server import Status


@pytest.fixture
def bring(cli, tmp_path):
    return lambda *rows: cli("import", write(tmp_path / "pairs.jsonl", rows))


def pair(number, **fields):
    models = {"model_a": "long", "model_b": "short"}
    answers = {"response_a": f"A wordy answer {number}", "response_b": f"Brief {number}"}
    return {"prompt": f"Question {number}", **models, **answers, **fields}


def board(cli):
    return cli("leaderboard", "--json").json


def exported_pairs(cli):
    return [json.loads(line) for line in cli("export", "--format", "pairs").out.splitlines()]


def test_the_public_votes_give_the_published_ratings_and_kappa(cli, shared):
    assert cli("import", shared / "data/labelled/pandalm-pairs.jsonl").code == 0
    found = board(cli)
    published = {"llama-7b": 1133.2, "pythia-6.9b": 1004.8, "bloom-7b": 997.5, "opt-7b": 965.2}
    published["cerebras-gpt-6.7B"] = 899.3
    assert {m["label"]: m["rating"] for m in found["models"]} == pytest.approx(published, abs=0.5)
    assert [m["label"] for m in found["models"]] == list(published) and found["basis"] == "people"
    (judge,) = found["judges"]
    assert (judge["compared"], judge["kappa"]) == (920, pytest.approx(0.4866, abs=0.001))


def test_several_peoples_votes_count_as_their_majority(cli, bring):
    bring(pair(1, humans={"x": "b", "y": "b", "z": "a"}), pair(2, humans={"x": "a", "y": "b"}))
    assert [(m["label"], m["votes"]) for m in board(cli)["models"]] == [("short", 2), ("long", 2)]
    assert [row["chosen"] for row in exported_pairs(cli)] == ["Brief 1"]


@pytest.mark.parametrize("winner", ["b", "B", "model_b", "short"])
def test_a_sheet_of_pairs_is_read_however_it_is_written(cli, tmp_path, winner):
    sheet = tmp_path / "pairs.csv"
    header = "Prompt;Model A;Response A;Model B;Response B;Winner"
    sheet.write_text(f"Our votes\n\n{header}\nQ;long;One;short;Two;{winner}\n")
    assert cli("import", sheet).code == 0
    assert board(cli)["models"][0]["label"] == "short"


def test_a_vote_that_cannot_be_read_stores_nothing(cli, bring):
    ran = bring(pair(1, winner="a"), pair(2, winner="left"))
    assert ran.code == 2 and "'left', which is not a, b or tie" in ran.err
    assert cli("sessions", "--json").json == []


def test_votes_under_another_name_are_not_lost_without_a_word(bring):
    assert "No votes were read" in bring(pair(1, preferred="a")).err
    assert "No votes were read" not in bring(pair(2), pair(3, winner="a")).err


def test_lists_with_a_text_for_each_turn_become_conversations(bring, cli):
    turns = {"prompt": ["Hi", "And?"], "response_a": ["A1", "A2"], "response_b": ["B1", "B2"]}
    cells = {name: json.dumps(texts) for name, texts in turns.items()}
    assert bring(pair(1, **cells, winner_model_a=0, winner_model_b=1, winner_tie=0)).code == 0
    (exported,) = exported_pairs(cli)
    assert [exported[side][-1]["content"] for side in ("chosen", "rejected")] == ["B2", "A2"]
    results = cli("export").json["results"]
    assert [len(result["turns"]) for result in results] == [2, 2]


def said(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": "Q", "chosen": "Good", "rejected": "Bad"},
        {"prompt": said("Q"), "chosen": said("Q", "Good")[1:], "rejected": said("Q", "Bad")[1:]},
        {"prompt": "Q", "chosen": said("Q", "Good"), "rejected": said("Q", "Bad")},
        {"chosen": "\n\nHuman: Q\n\nAssistant: Good", "rejected": "\n\nHuman: Q\n\nAssistant: Bad"},
    ],
)
def test_chosen_and_rejected_come_back_out(cli, bring, row):
    assert bring(row).code == 0
    (out,) = exported_pairs(cli)
    assert (out["prompt"], out["chosen"], out["rejected"]) == ("Q", "Good", "Bad")


def test_conversations_that_differ_earlier_are_exported_whole(cli, bring):
    row = {"chosen": said("Q", "x", "R", "Good"), "rejected": said("Q", "y", "R", "Bad")}
    bring(row)
    assert row.items() <= exported_pairs(cli)[0].items()


def test_secrets_are_masked_for_the_judge_and_in_the_export(cli, bring, server):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    bring(pair(1, winner="a", response_a=f"Use {key}"))
    server.respond = lambda body: '{"better": "A"}'
    cli("judge", "-j", server.name("j"), "--pairs")
    assert len(server.requests) == 2 and key not in str([server.requests, exported_pairs(cli)])


def test_votes_survive_deleting_and_importing(cli, bring, tmp_path):
    bring(pair(1, winner="a", judges={"j": "b"}), pair(2, winner="tie (bothbad)"))
    before, saved = board(cli), tmp_path / "saved.json"
    cli("export", "-o", saved)
    cli("delete", cli("sessions", "--json").json[0]["id"], "--yes")
    assert board(cli)["models"] == []
    cli("import", saved)
    assert board(cli) == before


def test_a_judge_that_always_picks_the_first_gives_only_ties(cli, bring, server):
    bring(*map(pair, range(12)))
    server.respond = lambda body: '{"reason": "It came first.", "better": "A"}'
    ran = cli("judge", "-j", server.name("j"), "--pairs")
    assert "judge's votes alone" in ran.out and "Picks the first answer  100%" in ran.out
    assert [m["rating"] for m in board(cli)["models"]] == [1000, 1000]
    cli("judge", "-j", server.name("j"), "--pairs")
    assert len(server.requests) == 24 and "long" not in str(server.requests[0]["messages"][1])


def test_a_judge_that_likes_length_is_shown_up_and_outweighs_nobody(cli, bring, server):
    def longer(body):
        asked = body["messages"][-1]["content"]
        return json.dumps({"better": "A" if asked.index("wordy") < asked.index("Brief") else "B"})

    bring(*(pair(n, winner="b" if n < 10 else None) for n in range(30)))
    server.respond = longer
    cli("judge", "-j", server.name("j"), "--pairs")
    found = board(cli)
    (judge,) = found["judges"]
    assert (found["basis"], found["models"][0]["label"]) == ("people", "short")
    assert [judge[name]["value"] for name in ("agreement", "first", "longer")] == [0, 0.5, 1]


def test_a_judge_that_fails_gives_no_vote(cli, bring, server):
    bring(pair(1))
    server.respond = lambda body: Status(400, {"error": "no"})
    assert cli("judge", "-j", server.name("j"), "--pairs").code == 1
    assert board(cli)["models"] == []


async def test_graders_who_differ_on_a_vote_settle_it_with_a_reason(cli, bring, open_app):
    agreed = (pair(n, humans={"x": "a", "y": "a"}) for n in range(1, 10))
    bring(pair(0, humans={"x": "a", "y": "b"}), *agreed)
    found = cli("calibrate", "--json").json
    assert (found["people_on_votes"][0]["accuracy"], len(found["disagreements"])) == (0.9, 1)
    async with open_app() as app:
        await app.press("J", "enter", "escape", "S")
        short_is_first = app.text.index("Brief 0") < app.text.index("A wordy answer 0")
        await app.press("n")
        await app.type("Less is more")
        await app.press("m", "1" if short_is_first else "2")
    assert [row["chosen"] for row in exported_pairs(cli)].count("Brief 0") == 1
    assert cli("calibrate", "--json").json["disagreements"][0]["reason"] == "Less is more"


async def test_blind_votes_on_drawn_pairs_are_tightened_by_a_judge(cli, bring):
    def wins(number):
        return "b" if number % 3 else "a"

    bring(*(pair(n, judges={"j": wins(n)}) for n in range(100)))
    with closing(Project()) as project:
        arena = project.session().arena
        draws = arena.draws()
        for place in range(25):
            contenders = arena.contenders(draws(place - 1, 1))
            word = wins(int(contenders[0].answer.text.split()[-1]))
            short = [each.graded.result.model for each in contenders].index("short")
            await arena.vote(contenders, short if word == "b" else 1 - short, is_sample=True)
    found = board(cli)
    assert (found["basis"], found["models"][0]["votes"]) == ("corrected", 25)
    assert found["models"][0]["rating"] == pytest.approx(1056, abs=3)  # 66 wins in 100


def test_the_bill_counts_the_pairs_that_are_due(cli, bring, server):
    bring(*(pair(n, response_a="word " * 700) for n in range(6)))
    server.respond = lambda body: '{"better": "A"}'
    ran = cli("judge", "-j", server.name("j"), "--pairs")
    (tokens,) = re.findall(r"takes 12 calls and about ([\d,]+) tokens", ran.err)
    sent = sum(len(each["content"]) for body in server.requests for each in body["messages"])
    assert int(tokens.replace(",", "")) == pytest.approx(sent / 3.5, rel=0.15)
    assert "Judging takes" not in cli("judge", "-j", server.name("j"), "--pairs").err


async def test_home_leads_to_the_leaderboard_and_one_key_copies_it(bring, open_app, home):
    bring(pair(1, winner="a", judges={"oracle": "a"}))
    bring(pair(2, winner="a", model_b="other"))
    bring(pair(3))
    async with open_app(home=True) as ui:
        await ui.press("R")
        assert "every session" in ui.text and "oracle" in ui.text
        await ui.press("c")
    table, note = (home / "clipboard.md").read_text().split("\n\n")
    assert len(table.splitlines()) == 5 and "| long |" in table.replace("*", "")
    assert note.startswith("From people's votes on 2 pairs")
