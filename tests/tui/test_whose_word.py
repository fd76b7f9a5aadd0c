"""A person's word keeps counting, and keeps its author."""

from tests.support.scripts import HAIKU, criteria_in, model_and_judge
from tests.support.server import stall


async def test_a_stopped_attempt_does_not_displace_a_graded_one(graded, open_app, server, exported):
    async with open_app() as app:
        await app.press("x", "k")
        server.respond = lambda b: model_and_judge(b) if criteria_in(b) else stall("Drizzle")
        await app.pilot.press("r")
        await app.sees("Drizzle")
        await app.press("s")
    turn = exported()[0]["turns"][0]
    assert (turn["response"], turn["criteria"][0]["decided_by"]) == (HAIKU, "human")


async def test_an_own_score_outlasts_a_follow_up_until_it_is_cleared(graded, open_app, exported):
    async with open_app() as app:
        await app.chat("T", "hi")
        await app.press("S")
        await app.type("0")
        await app.chat("plus", "more")
        assert (len(exported()[0]["turns"]), exported()[0]["score"]) == (2, 0)
        await app.press("S")
        await app.type("")
    assert exported()[0]["score"] is None


async def test_an_accept_in_bulk_gives_way_to_someone_who_looked(graded, open_app, cli, criteria):
    async with open_app() as app:
        await app.press(">")
    cli("mark", criteria()[0]["id"], "not-met", "--grader", "second")
    assert (criteria()[0]["met"], criteria()[0]["decided_by"]) == (False, "human")


async def test_an_undone_amendment_is_credited_to_who_undid_it(
    graded, open_app, exported, cli, criteria
):
    async with open_app() as app:
        app.app.project.grader = "first"
        await app.press("delete")
        await app.type("Wrong key")
        app.app.project.grader = "second"
        await app.press("delete", "u")
    authors = [amendment["author"] for amendment in exported()[0]["history"]["amendments"]]
    assert authors == ["first", "second", "second"]
    assert "is void" in cli("mark", criteria()[0]["id"], "met").err


async def test_a_note_never_starts_from_another_persons(graded, open_app, cli, criteria):
    cli("mark", criteria()[1]["id"], "not-met", "--grader", "first", "--note", "Theirs")
    async with open_app() as app:
        await app.press("j", "f", "n", "enter")
    assert [human["name"] for human in criteria()[1]["humans"]] == ["first"]
