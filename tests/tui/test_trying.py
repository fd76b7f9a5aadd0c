from tests.support.scripts import HAIKU


async def test_a_typed_prompt_is_graded_followed_up_and_added_to_a_suite(
    graded, open_app, exported, suite, cli, server
):
    suite.write_text(before := "# Keep me\n" + suite.read_text())
    async with open_app(size=(80, 24)) as app:
        await app.chat("T", "A poem")
        await app.press("G")
        await app.type("Exactly 3 lines")
        await app.sees("1/1 passed")
        await app.chat("plus", "Again")
        await app.press("palette:add-to-suite")
        await app.type(str(suite))
    asked = [request for request in server.requests if request["model"] == "m"]
    (result,) = exported()
    assert [turn["prompt"] for turn in result["turns"]] == ["A poem", "Again"]
    assert [m["content"] for m in asked[-1]["messages"]] == ["A poem", HAIKU, "Again"]
    assert suite.read_text().startswith(before)
    assert [check["test"] for check in cli("lint", suite, "--json").json["checks"]] == ["try-1"]


async def test_following_up_a_suites_test_leaves_its_session_alone(graded, open_app, cli, server):
    before = cli("export")
    async with open_app() as app:
        await app.chat("plus", "Shorter")
    assert [m["content"] for m in server.requests[-1]["messages"]][1:] == [HAIKU, "Shorter"]
    assert cli("export", before.json["session"]["id"]).out == before.out
