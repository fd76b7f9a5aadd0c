import pytest

from rubricate.core.errors import UserError
from rubricate.project.runs import finish
from tests.support.scripts import HAIKU, criteria_in, model_and_judge, verdicts
from tests.support.server import Status, stall


def said(criteria):
    return [c["humans"][0]["met"] if c["humans"] else None for c in criteria()]


async def test_accept_moves_on_and_override_stays(graded, open_app, criteria):
    async with open_app() as app:
        await app.press("a", "o", "n")
        await app.type("Implied by the storm")
        assert "overridden" in app.text
        assert "2/5 reviewed" in app.text
        assert said(criteria) == [True, True, None, None, None]
        assert criteria()[1]["humans"][0]["note"] == "Implied by the storm"


async def test_marks_cross_tests_and_turns_and_the_ends_do_not_wrap(graded, open_app, criteria):
    async with open_app() as app:
        await app.press("k", "x", "m", "enter", "x", "m", "j", "x")
        assert said(criteria) == [False, True, True, False, False]


async def test_undo_takes_back_one_key_press_and_returns_there(graded, open_app, criteria):
    async with open_app() as app:
        await app.press("x", ">")
        assert [c["humans"][0]["how"] for c in criteria()[:3]] == ["in-view", "bulk", "bulk"]
        await app.press("u")
        assert said(criteria) == [False, None, None, None, None]
        await app.press("u", "m")
        assert said(criteria) == [True, None, None, None, None]


@pytest.fixture
def unjudged(run_suite):
    run_suite(judges=())


async def test_where_there_is_no_verdict_only_m_and_x_work(unjudged, open_app, criteria):
    async with open_app() as app:
        await app.press("a", "o", ">")
        assert "no verdict" in app.app.page.message
        assert said(criteria) == [None] * 5
        await app.press("x")
        assert said(criteria)[0] is False


async def test_the_quote_is_highlighted(graded, open_app):
    async with open_app() as app:
        await app.settle()
        assert app.underlined == "The gutter hums"


@pytest.fixture
def long_answer(run_suite, server):
    text = "".join(f"Filler line {n}.\n" for n in range(300)) + "The needle is here.\nEnd."
    server.respond = lambda body: verdicts(body, evidence="needle") if criteria_in(body) else text
    run_suite()


async def test_the_quote_is_scrolled_to_and_the_answer_can_be_searched(long_answer, open_app):
    async with open_app(size=(80, 24)) as app:
        await app.sees("The needle is here.")
        await app.press("tab", "slash")
        await app.type("line 120.")
        await app.sees("Filler line 120.")


async def test_y_copies_a_fix_prompt_for_a_miss_only(graded, open_app, home):
    async with open_app() as app:
        await app.press("y")
        assert not (home / "clipboard.md").exists()
        await app.press("o", "y")
        assert "APPLY-FIX" in (home / "clipboard.md").read_text()
        await app.press("Y")
        joined = (home / "clipboard.md").read_text()
        assert (joined.count("# Your task"), joined.count(HAIKU)) == (2, 1)
        await app.press("c")
        assert (home / "clipboard.md").read_text() == HAIKU


async def test_answering_again_keeps_the_earlier_attempt(graded, open_app, server, exported):
    async with open_app() as app:
        server.respond = lambda body: verdicts(body) if criteria_in(body) else "Second try"
        await app.press("]", "x", "k", "r")
        chat = exported()[1]
        assert [turn["response"] for turn in chat["turns"]] == ["Second try"] * 2
        assert (chat["score"], len(chat["history"]["answers"])) == (5, 4)
        assert [o["value"] for o in chat["history"]["opinions"] if o["source"] == "person"] == [
            False
        ]


async def test_a_failed_new_attempt_does_not_hide_the_graded_one(
    graded, open_app, server, criteria
):
    async with open_app() as app:
        server.respond = lambda body: Status(400, {"error": "refused"})
        await app.press("o", "r")
        assert "refused" in app.app.page.message
        assert said(criteria)[0] is False


@pytest.fixture
def half_done(run_suite, server):
    """The haiku is graded, and the chat will stall part way through its first answer."""

    def script(reply):
        return lambda body: (
            reply() if "quince." in str(body) and not criteria_in(body) else model_and_judge(body)
        )

    server.respond = script(lambda: Status(400, {"error": "later"}))
    run_suite()
    server.respond = script(lambda: stall("Half an answ"))


async def test_grading_goes_on_while_another_test_streams(half_done, open_app, exported, server):
    async with open_app(job=finish) as app:
        await app.pilot.press("a", "]")
        await app.sees("Half an answ")
        await app.pilot.press("m")
        await app.sees("no finished answer")
        server.respond = model_and_judge
        await app.press("s")
        haiku, chat = exported()
        assert haiku["turns"][0]["criteria"][0]["decided_by"] == "human"
        assert (chat["turns"][0]["response"], chat["turns"][0]["status"]) == (
            "Half an answ",
            "cut-off",
        )


@pytest.fixture
def two_models(run_suite):
    run_suite(models=["a", "b"])


async def test_voiding_rescores_every_model_and_yields_a_suite_fix(
    two_models, open_app, exported, cli, suite
):
    async with open_app() as app:
        assert "every model misses this" in app.text
        await app.press("j", "delete")
        await app.type("Thunder was never asked for")
        assert [result["score"] for result in exported()] == [5, 5, 5, 5]
        (fix,) = cli("fixes", "--json").json
        assert f"`{suite}:9`" in fix["prompt"]
        assert "Thunder was never asked for" in fix["prompt"]
        await app.press("u")
        assert [result["score"] for result in exported()] == [2, 2, 5, 5]


async def test_rewording_judges_again_for_every_model(two_models, open_app, criteria):
    async with open_app() as app:
        await app.press("j", "x", "k", "e")
        await app.type("Exactly 3 lines")
        reworded = [c for c in criteria() if c["text"] == "Exactly 3 lines"]
        assert [(c["met"], c["decided_by"], len(c["judges"])) for c in reworded] == [
            (True, "check", 1)
        ] * 2
        await app.press("u")
        assert said(criteria)[1] is False


async def test_braces_change_the_model_and_slash_filters(two_models, open_app):
    async with open_app() as app:
        await app.press("}", "slash")
        await app.type("talk")
        assert "openai:b (2/2)" in app.text
        assert "quince" in app.text
        assert "haiku" not in app.text


async def test_own_score(graded, open_app, exported):
    async with open_app() as app:
        await app.press("S")
        await app.type("9")
        assert exported()[0]["score"] == 2
        await app.press("S")
        await app.type("4")
        assert "Own score 4 (computed: 2)" in app.text


@pytest.fixture
def demo(cli):
    cli("demo")


async def test_d_walks_from_the_most_doubtful_down(demo, open_app):
    async with open_app() as app:
        doubts = []
        for _ in range(7):
            await app.press("d")
            doubts.append(app.app.page.verdict.doubt.name)
        assert doubts[:5] == ["CHECK_DISAGREES", "SPLIT", "SPLIT", "UNGROUNDED", "NONE"]


async def test_d_puts_first_the_kind_that_this_person_overrides(graded, open_app):
    async with open_app() as app:
        await app.press("o", "d")
        assert app.app.page.verdict.criterion.text == "Is calm in mood"


HOSTILE = "[/] x[i] [@click=app.quit]a[/] \x1b]52;c;aGk=\x07 \u202e שלום 世界 👩‍👩‍👧 \t\x00"


@pytest.fixture
def hostile(run_suite, server, suite):
    label = '"[/] [b \\e[2J"'
    suite.write_text(
        f"name: {label}\ntests:\n  - {{id: {label}, category: {label}, prompt: {label}, "
        f"criteria: [{label}]}}"
    )
    server.respond = lambda body: (
        verdicts(body, lambda _: False, HOSTILE) if criteria_in(body) else HOSTILE
    )
    run_suite(models=["[/]"])


@pytest.mark.parametrize("size", [(80, 24), (200, 50), (20, 6)])
async def test_hostile_text_stays_text_on_every_screen(hostile, open_app, size):
    async with open_app(size=size) as app:
        assert size[0] < 80 or "[/] x[i]" in app.text
        for key in ("n", "v", "e", "i", "J", "f", "question_mark", "escape"):
            await app.press(key)
            assert not {"\x1b", "\x07", "\x00", "\u202e"} & set(app.text)
            await app.press("escape")


async def test_keys_are_remapped_from_config_and_help_follows(graded, open_app, home, criteria):
    (home / "config.toml").write_text('theme = "light"\n[keys]\naccept = "z"\n')
    async with open_app() as app:
        await app.press("a", "z")
        assert said(criteria) == [True, None, None, None, None]
        assert "z accept" in app.text
        await app.press("question_mark")
        assert any(row.split()[1:3] == ["z", "Accept"] for row in app.text.splitlines())
        assert not app.app.current_theme.dark


async def test_a_misspelt_key_id_gets_its_near_miss(open_app, home):
    (home / "config.toml").write_text('[keys]\nacept = "z"\n')
    with pytest.raises(UserError, match="Did you mean 'accept'"):
        async with open_app(home=True):
            pass


async def test_the_mouse_and_the_palette_reach_the_same_actions(graded, open_app, criteria):
    async with open_app() as app:
        await app.pilot.click("#tests", offset=(5, 4))
        await app.pilot.click("KeyBar", offset=(3, 0))
        await app.press("ctrl+p", *"mark not met")
        await app.sees("Key: x")
        await app.press("enter")
        await app.sees("2/5 reviewed")
        assert said(criteria) == [None, None, None, True, False]


async def test_a_verdict_from_another_process_appears(graded, open_app, cli, criteria):
    async with open_app(watching=True) as app:
        cli("mark", criteria()[0]["id"], "met")
        await app.sees("1/5 reviewed")
