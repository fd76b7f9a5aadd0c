"""The four tabs, the help, and the jobs that Home offers."""

import asyncio
import csv

import pytest

from rubricate.core.sessions import Settings
from rubricate.runs.events import Notice
from rubricate.runs.report import SAMPLE
from rubricate.tui.keys import PLACES
from rubricate.tui.widgets.key_bar import TabBar
from tests.support.repository import THREE_ENGINES

TABS = "A Answers  F Failures  J Judge  R Results"


def marked(app):
    """Give the tab and the view that are drawn in reverse."""
    row = app.app.screen._compositor.render_strips()[0]
    return " ".join("".join(s.text for s in row if s.style and s.style.reverse).split())


async def test_every_view_is_one_key_from_every_other_and_answers_keep_their_place(
    graded, open_app
):
    async with open_app(size=(80, 24)) as app:
        await app.press("]")
        answers = app.text
        for key, wanted in {
            "R": "R Results summary",
            "N": "F Failures N notes",
            "O": "J Judge O workbench",
            "h": "R Results h trends",
            "F": "F Failures criteria",
            "B": "J Judge B audit",
            "f": "F Failures f fixes",
            "M": "R Results M compare",
            "J": "J Judge agreement",
        }.items():
            await app.press(key)
            assert (TABS in app.text, marked(app)) == (True, wanted)
        await app.press("A")
        assert app.text == answers


async def visit_every_view(app):
    for view in (view for views in PLACES.values() for view in views):
        await app.app.page.action_do(view)
        await app.settle()
        assert app.app.return_code is None
        assert "Failures" in app.text


async def test_a_review_has_the_tabs(review, open_app):
    await asyncio.to_thread(review, THREE_ENGINES)
    async with open_app() as app:
        await app.press("A")
        assert "A review has no answers" in app.text
        await visit_every_view(app)


async def test_a_chat_with_no_prompt_yet_has_the_tabs(open_app, server):
    def chat(app):
        app.open_chat(app.project.start.chat(Settings(models=(server.name("m"),))))

    async with open_app(chat) as app:
        assert "Answers  Failures  Judge  Results" in app.text, "a letter would be typed"
        await visit_every_view(app)


async def test_a_click_opens_a_tab_or_a_view(graded, open_app):
    async with open_app() as app:
        for word, wanted in (("Failures", "criteria"), ("notes", "N notes")):
            await app.pilot.click(TabBar, offset=(app.text.index(word), 0))
            await app.settle()
            assert marked(app) == f"F Failures {wanted}"


@pytest.mark.parametrize(
    ("key", "next_step"),
    [("F", "Press G"), ("N", "n writes"), ("J", "G adds one"), ("R", "G adds a criterion")],
)
async def test_an_empty_place_says_what_to_do(cli, tmp_path, open_app, key, next_step):
    (tmp_path / "log.csv").write_text("prompt,response\nHello,Hi\n")
    cli("import", tmp_path / "log.csv")
    async with open_app(size=(200, 24)) as app:
        await app.press(key)
        assert next_step in app.text


async def test_help_fits_a_small_screen_and_names_only_keys_of_use(graded, open_app):
    async with open_app(size=(80, 24)) as app:
        await app.press("question_mark")
        assert all(text in app.text for text in ("Accept the machine's", "ctrl+p", "has a note"))
        assert "Next model" not in app.text


async def test_the_key_of_a_merged_action_does_its_job_unless_it_is_taken(graded, open_app, home):
    (home / "config.toml").write_text('[keys]\noverview = "f5"\nsent = "f6"\nsort = "n"')
    async with open_app() as app:
        await app.press("f6")
        assert "The judges' raw replies" in app.text
        await app.press("escape", "n")
        assert "On the whole answer" in app.text
        await app.press("escape", "f5")
        assert marked(app) == "R Results summary"


async def test_a_criterion_can_say_when_it_applies(graded, open_app, criteria):
    async with open_app() as app:
        app.burst("G", *"Apologises", "tab", "tab", *"the user complains", "enter")
        await app.settle()
    assert {c["when"] for c in criteria() if c["text"] == "Apologises"} == {"the user complains"}


async def test_an_audit_goes_to_an_expert_and_comes_back(graded, open_app, tmp_path, criteria):
    sheet = tmp_path / "audit.csv"
    async with open_app(home=True, size=(200, 40)) as app:
        await app.press("k", "k", "enter", "enter")
        await app.sees("press B")
        await app.press("E", "enter")
        await app.type(str(sheet))
        await app.sees("There are no more to draw.")
        rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
        with sheet.open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(row | {"verdict": "yes"} for row in rows)
        await app.press("i")
        await app.type(str(sheet))
        await app.sees("Who filled in")
        await app.type("Dr Ng")
        await app.sees(f"Stored {len(rows)} blind labels by Dr Ng")
        assert marked(app) == "J Judge agreement"
        await app.sees("Disagreements")
        assert "rubricate calibrate" not in app.text
        await app.pilot.resize_terminal(80, 24)
        await app.press("j")
        assert all(text in app.text for text in ("True rate", "pgdn scrolls"))


async def test_an_audit_with_nothing_to_draw_is_refused_before_any_question(
    cli, tmp_path, open_app
):
    (tmp_path / "log.csv").write_text("prompt,response\nHello,Hi\n")
    cli("import", tmp_path / "log.csv")
    async with open_app(size=(200, 24)) as app:
        await app.press("J", "E")
        await app.sees("No judge's verdict is left to check")
        assert "How many" not in app.text


async def test_adding_a_model_offers_the_next_that_is_not_chosen(open_app, home, server):
    aliases = (f'[models.{name}]\nmodel = "{server.name(name)}"' for name in ("ant", "bee", "cow"))
    (home / "config.toml").write_text("\n".join(aliases))
    async with open_app(home=True) as app:
        await app.press("enter", "enter", *"ant")
        assert "from config.toml" in app.text and "as typed" not in app.text
        await app.press("enter", "plus")
        assert "▶ bee" in app.text
        await app.press("enter", "plus")
        assert "▶ cow" in app.text and app.text.count("from config.toml") == 1


@pytest.fixture
def sample(cli):
    assert cli("demo", "--headless").code == 0


async def test_a_notice_does_not_replace_a_caution(sample, open_app):
    async with open_app() as app:
        app.app.project.session().emit(Notice("The server is busy."))
        await app.sees("The server is busy.")
        assert SAMPLE[:40] in app.text
        await app.press("j")
        assert SAMPLE[:40] not in app.text
