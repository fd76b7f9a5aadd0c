import json

from tests.arena.test_pairs import board, pair


def test_a_judge_of_pairs_learns_rules_from_votes_and_is_saved(cli, load, server, tmp_path):
    def respond(body):
        system, message = (body["messages"][at]["content"] for at in (0, -1))
        if "general rules" in message:
            assert "(second) " in message
            return json.dumps({"rules": [{"cases": [1], "rule": "Prefer few words."}]})
        brief_is_first = message.index("Brief") < message.index("wordy")
        return json.dumps({"better": "A" if brief_is_first == ("few words" in system) else "B"})

    load(pair(n, winner="b") for n in range(40))
    server.respond, path = respond, tmp_path / "terse.judge.yaml"
    tuned = cli("judge", "--pairs", "-j", server.name("j"), "--learn-rules", "--save", path)
    assert "Better than" in tuned.out
    assert cli("judge", "--pairs", "-j", path).code == 0
    assert {j["name"]: j["kappa"] for j in board(cli)["judges"]}["terse"] == 1


def test_a_vote_is_settled_by_its_id(cli, load):
    load([pair(0, humans={"x": "a", "y": "b"})])
    [disputed] = cli("calibrate", "--json").json["disagreements"]
    assert "first or second" in cli("mark", disputed["id"], "met", "--settle").err
    assert cli("mark", disputed["id"], "both-bad", "--settle", "--note", "Both miss it").code == 0
    assert "settled tie: Both miss it" in cli("calibrate").out
