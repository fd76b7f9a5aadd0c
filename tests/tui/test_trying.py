from tests.support.scripts import HAIKU


async def type_prompt(app, key, prompt, *criteria):
    await app.press(key)
    lines = (each for criterion in criteria for each in (*criterion, "enter"))
    await app.press(*prompt, "tab", *lines, "ctrl+s")


async def test_a_typed_prompt_is_graded_followed_up_and_added_to_a_suite(
    graded, open_app, exported, suite, cli, server
):
    suite.write_text(before := "# Keep me\n" + suite.read_text())
    async with open_app(size=(80, 24)) as app:
        await type_prompt(app, "T", "A poem", "Exactly 3 lines", "Has thunder")
        assert "1/2 passed" in app.text
        await type_prompt(app, "plus", "Again", "Is new")
        await app.press("W")
        await app.type(str(suite))
    (result,) = exported()
    assert [turn["prompt"] for turn in result["turns"]] == ["A poem", "Again"]
    assert [m["content"] for m in server.requests[-2]["messages"]] == ["A poem", HAIKU, "Again"]
    assert suite.read_text().startswith(before)
    assert [check["test"] for check in cli("lint", suite, "--json").json["checks"]] == ["try-1"]


async def test_following_up_a_suites_test_leaves_its_session_alone(graded, open_app, cli, server):
    before = cli("export")
    async with open_app() as app:
        await type_prompt(app, "plus", "Shorter")
    assert [m["content"] for m in server.requests[-1]["messages"]][1:] == [HAIKU, "Shorter"]
    assert cli("export", before.json["session"]["id"]).out == before.out
