"""Filters, the test list, the reference and the key bar."""

import json

import pytest
from textual.events import Paste

from rubricate.core.suite import Criterion
from rubricate.rubric.search.filters import AnswerFilter, State
from rubricate.tui.screens.grading import GradingScreen
from tests.support.scripts import criteria_in, verdicts

SUITE = """
name: drinks
tests:
  - {id: t1, prompt: Brew some tea, criteria: [Is warm, Is polite], reference: Steep the leaves}
  - {id: t2, prompt: Pour some milk, category: cold, criteria: [Is polite, Is short]}
  - {id: t3, prompt: Grind some coffee, criteria: [Is warm, Is polite]}
"""


@pytest.fixture
def drinks(run_suite, server, suite):
    """Model b is rude about tea and coffee. The two judges tie on "Is short"."""

    def respond(body):
        if not criteria_in(body):
            rude = body["model"] == "b" and "milk" not in str(body)
            return "ÉCOUTE, do it yourself." if rude else "Gladly."
        missed = {"Is polite": "yourself" in str(body), "Is short": body["model"] == "k"}
        return verdicts(body, lambda text: not missed.get(text))

    suite.write_text(SUITE)
    server.respond = respond
    run_suite(models=["a", "b"], judges=["j", "k"])


def place(app):
    page = app.app.page
    result = page.graded.result
    return result.test.id, result.model[7], page.verdict and page.verdict.criterion.text


async def walk(app):
    """Every place that j stops at."""
    places = [place(app)]
    while True:
        await app.press("j")
        if place(app) == places[-1]:
            return places
        places.append(place(app))


async def choose(app, text):
    await app.press("slash")
    await app.type(text)


RUDE = [("t1", "b", "Is polite"), ("t3", "b", "Is polite")]


async def test_filters_by_state_stop_only_at_their_criteria_in_any_model(drinks, open_app):
    async with open_app(size=(80, 24)) as app:
        await choose(app, "missed")
        assert "[missed]" in app.text
        assert await walk(app) == RUDE
        await choose(app, "tied")
        assert await walk(app) == [("t2", "a", "Is short"), ("t2", "b", "Is short")]
        assert "m MET  x NOT MET" in app.text
        await choose(app, "overridden")
        assert "Nothing matches: overridden" in app.app.page.message
        await app.press("escape", "]", "o", "[")
        await choose(app, "over")
        assert await walk(app) == [("t3", "b", "Is warm")]


async def test_a_graded_match_stays_in_the_list(drinks, open_app):
    async with open_app() as app:
        await choose(app, "missed")
        await app.press("m", "m")
        assert "last match" in app.app.page.message
        await app.press("k")
        assert place(app) == RUDE[0]


async def test_filters_by_text_and_criterion_narrow_each_other(drinks, open_app):
    async with open_app() as app:
        await choose(app, "écoute")
        assert app.underlined == "ÉCOUTE"
        await app.press("j")
        await choose(app, "this crit")
        assert await walk(app) == RUDE
        await choose(app, "")
        await choose(app, "category=cold")
        assert await walk(app) == [("t2", "b", "Is polite"), ("t2", "b", "Is short")]


async def test_it_opens_with_a_filter_and_escape_goes_straight_back(drinks, open_app):
    def opening(app):
        only = AnswerFilter(state=State.MISSED, criterion=Criterion("Is polite").id)
        session = app.project.session()
        app.push_screen(GradingScreen(session, only=session.search.find(only)))

    async with open_app(opening) as app:
        await app.sees("[missed")
        assert await walk(app) == RUDE
        await app.press("escape")
        assert "Try models" in app.text


async def test_the_list_at_80_columns_shows_prompts_and_marks_nothing(drinks, open_app, criteria):
    async with open_app(size=(80, 24)) as app:
        await app.sees("test 1/3")  # the list is hidden only after the first paint
        await app.press("L", "j", "m")
        assert "Grind some coffee" in app.text
        await app.press("enter")
        assert "Is short" in app.text
        assert not any(criterion["humans"] for criterion in criteria())


async def test_the_reference_is_announced_and_one_key_away(drinks, open_app):
    async with open_app(size=(80, 24)) as app:
        await app.press("p")
        assert "P reference" in app.text
        assert "Steep" not in app.text
        await app.press("P")
        assert "Steep the leaves" in app.text
        await app.press("]")
        assert "reference" not in app.text.lower()


async def test_imported_answers_with_no_criteria_can_be_read_through(cli, tmp_path, open_app):
    rows = [{"prompt": f"Ask {n}", "response": f"Reply {n}", "plan": "ab"[n % 2]} for n in range(4)]
    (path := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert cli("import", path).code == 0
    async with open_app() as app:
        assert "plan: a" in app.text
        assert "✓" not in app.text
        await app.press("S")
        await app.type("2")
        await choose(app, "unreviewed")
        await choose(app, "plan: a")
        assert "Reply 2" in app.text
        await app.press("escape", "enter")
        assert "Reply 3" in app.text


async def test_a_tie_and_a_partial_average_are_named_in_words(drinks, open_app, cli):
    assert "2 tied and 0 not judged" in cli("open").out
    assert cli("sessions", "--json").json[0]["unjudged"] == 2
    async with open_app(size=(80, 24)) as app:
        assert "2 tied · average 4–5/5 (1 not scored)" in app.text.splitlines()[1]


async def test_side_by_side_moves_through_the_matrix(drinks, open_app):
    async with open_app() as app:
        await app.press("M", "enter", "]", "]")
        assert "Grind some coffee" in app.text
        await app.press("]")
        assert "No later test" in app.app.page.message
        await app.press("escape")
        await app.press("enter")
        assert "Grind some coffee" in app.text


async def test_a_notice_leaves_the_key_bar_in_view_and_that_leads_to_the_list(drinks, open_app):
    async with open_app(size=(80, 24)) as app:
        await app.press("}", "j", "u")
        *_, notice, bar = app.text.splitlines()
        assert "Nothing to undo." in notice
        assert "y copy fix" in bar and "L list" in bar


async def test_escape_leaves_the_zoom_before_it_ends_an_audit(drinks, open_app):
    async with open_app() as app:
        await app.press("B", "m", "z", "escape")
        assert app.app.page.is_asking and not app.app.page.has_class("-whole")


async def test_a_pasted_note_keeps_every_line(drinks, open_app, cli):
    async with open_app() as app:
        await app.press("n")
        app.app.post_message(Paste("Too cold.\r\nAnd late."))
        await app.press("enter")
    assert [note["text"] for note in cli("notes", "--json").json] == ["Too cold. And late."]
