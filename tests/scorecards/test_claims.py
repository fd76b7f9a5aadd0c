"""What scorecards may claim of a judge, and of a file."""

import re

import pytest

from tests.scorecards.cards import chat, reply, write_lines
from tests.support.server import Status


@pytest.fixture
def score(cli, server, tmp_path):
    """Score a conversation for each number. The judge gives it that score, and fails on 0."""

    def respond(body):
        wanted = int(re.search(r"Worth (\d+)", body["messages"][-1]["content"])[1])
        return reply(wanted) if wanted else Status(400, "no")

    def start(*scores):
        rows = [chat(f"Worth {each}, row {n}") for n, each in enumerate(scores)]
        write_lines(tmp_path / "chats.jsonl", rows)
        server.respond = respond
        return cli("score", tmp_path / "chats.jsonl", "-j", server.name("j"), "--headless")

    return start


@pytest.fixture
def twelve(score):
    score(*[3, 6, 9] * 4)


async def test_scores_accepted_in_view_earn_no_trust(twelve, open_app, cli):
    async with open_app() as app:
        await app.press("enter")
        for _ in range(12):
            await app.press("a", "right_square_bracket")
    shown = cli("calibrate").out
    assert re.search(r"Picked labels were given", shown)
    assert not re.search("Weighted κ|1.00", shown)
    assert cli("calibrate", "--json").json["scorecards"][0]["basis"] == "picked"


async def test_ratings_accepted_in_bulk_are_no_labels(twelve, open_app, cli):
    async with open_app() as app:
        await app.press("enter", "5", ">", ">")
    [figures] = cli("calibrate", "--json").json["scorecards"]
    assert (figures["dimension"], figures["n"], figures["changed"]) == ("complexity", 1, 1)


def test_the_mean_is_a_range_where_the_judge_failed(score):
    assert re.search(r"Mean +4.5–9.0", score(8, 8, 0, 0).out)
