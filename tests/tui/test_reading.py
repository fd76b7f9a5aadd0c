"""Reading rendered answers and traces in the app."""

import json

import pytest

from rubricate.core.messages import Media, Text, ToolCall, ToolResult
from rubricate.core.records import Answer, Status
from rubricate.core.replies import TextChunk
from rubricate.runs.stream import Stream
from rubricate.tui.screens.reading import ReadingScreen
from rubricate.tui.widgets.answer_pane import AnswerPane, TurnStep
from tests.scorecards.cards import reply
from tests.support.building import graded_from
from tests.support.scripts import criteria_in, verdicts

SMALL = (80, 24)
RICH = r"""## The **total**

It is \(23{,}905.60 \times \frac{1}{2}\). <!-- pass this -->

```python
x = 1
```

1. Then
   ```sh
   ls -l
   ```
"""
SUITE = """\
tests:
  - prompt: "Add **these** up. {padding} THE-END"
    criteria: [Gives the total, Uses no Markdown]
"""


@pytest.fixture
def rich(run_suite, server, suite):
    suite.write_text(SUITE.format(padding="Please. " * 40))
    server.respond = lambda body: (
        verdicts(body, evidence="23,905.60 × 1/2") if criteria_in(body) else RICH
    )
    assert run_suite(models=("m", "n")).code == 0


async def test_an_answer_is_rendered_with_its_quote_lit_and_form_shows_the_source(rich, open_app):
    async with open_app(size=SMALL) as app:
        await app.settle()
        assert "Add these up" in app.text and "The total" in app.text
        assert "<!-- pass this" in app.text
        assert app.underlined == "23,905.60 × 1/2"
        await app.press("palette:source")
        assert "## The **total**" in app.text and r"23{,}905.60 \times" in app.underlined
        await app.press("palette:source", "j")
        assert "## The **total**" in app.text
        await app.press("k")
        assert "**" not in app.text


async def test_each_press_copies_the_next_block_of_code(rich, open_app, home):
    async with open_app(size=SMALL) as app:
        for code in ("x = 1\n", "ls -l\n"):
            await app.press("grave_accent")
            assert (home / "clipboard.md").read_text() == code


async def test_the_whole_screen_keeps_the_selected_criterion_in_sight(rich, open_app, criteria):
    async with open_app(size=SMALL) as app:
        pane = app.app.page.browser.answer
        await app.press("z", "x")
        assert pane.outer_size.width == 80
        assert "Uses no Markdown" in app.text and "Gives the total" not in app.text
        assert criteria()[0]["humans"][0]["met"] is False
        await app.press("escape")
        assert pane.outer_size.width < 50 and "Gives the total" in app.text


@pytest.mark.parametrize("opening", [("M", "enter"), ("B",)])
async def test_the_other_screens_render_and_have_the_same_keys(rich, open_app, opening):
    async with open_app(size=(120, 50)) as app:
        await app.press(*opening)
        before = "## The" in app.text
        await app.press("palette:source", "z")
        assert ("## The" in app.text) != before
        panes = app.app.page.query(AnswerPane)
        assert [pane.outer_size.width for pane in panes if pane.display] == [120]


def place_of(app, text):
    return next((row.index(text), y) for y, row in enumerate(app.text.split("\n")) if text in row)


async def test_a_click_unfolds_and_a_drag_copies_what_is_shown(rich, open_app, home):
    async with open_app(size=SMALL) as app:
        await app.settle()
        x, y = place_of(app, "It is")
        await app.pilot.mouse_down(offset=(x, y))
        await app.pilot.hover(offset=(x + 16, y))
        await app.pilot.mouse_up(offset=(x + 16, y))
        await app.sees("Selection: ")
        assert (home / "clipboard.md").read_text() == "It is 23,905.60 ×"
        assert "THE-END" not in app.text
        await app.pilot.click(offset=place_of(app, "▸ Prompt"))
        await app.sees("THE-END")


def call(name, /, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"role": "assistant", "tool_calls": [{"id": name, "function": function}]}


def result(name, content):
    return {"role": "tool", "tool_call_id": name, "content": content}


@pytest.fixture
def trace(cli, tmp_path):
    berths = json.dumps({"berths": [{"id": n, "free": n == 19} for n in range(20)], "tide": "low"})
    messages = [
        {"role": "user", "content": "Where is the Kestrel?"},
        *(call("find_ship", name="Kestrel"), result("find_ship", "At sea")),
        {"role": "assistant", "content": "She is at sea."},
        {"role": "user", "content": "Book her a berth."},
        *(call("list_berths"), result("list_berths", berths)),
        *(call("book", berth=3), result("book", "[/] Error: taken \x1b[2J")),
        {"role": "assistant", "content": "Booked."},
    ]
    path = tmp_path / "log.jsonl"
    path.write_text(json.dumps({"messages": messages, "harbour": "Leith", "reward": 0.25}))
    assert cli("import", path).code == 0


async def test_keys_walk_a_trace_over_its_turns(trace, open_app):
    async with open_app(size=SMALL) as app:
        pane = app.app.page.browser.answer
        await app.press("full_stop", "full_stop")
        assert '1.1 ▸ find_ship name: "Kestrel"' in app.text and "1.2 ▸ ← At sea" in app.text
        assert pane.current_step == TurnStep(0, 0)
        await app.press(*["full_stop"] * 5)
        assert pane.current_step == TurnStep(1, 1) and "step 2.2" in app.text
        assert '"id": 0' not in app.text
        await app.press("space")
        assert '"id": 0' in app.text
        await app.press("space", "comma", "comma", "comma")
        assert pane.current_step == TurnStep(0, 2) and "She is at sea." in app.text


def pane_text(pane):
    return "\n".join(pane.render_line(y).text for y in range(pane.size.height))


async def test_evidence_and_search_open_a_folded_step_and_close_it_again(trace, open_app):
    async with open_app(size=SMALL) as app:
        await app.press("j")
        pane = app.app.page.browser.answer
        assert pane.find('tide: "LOW') == 1
        await app.settle()
        assert app.underlined == 'tide": "low' and pane.current_step == TurnStep(1, 1)
        pane.light([])
        await app.settle()
        assert pane.current_step is None
        assert "tide" not in app.text and "[/] Error: taken ␛[2J" in app.text


async def test_columns_open_from_their_row(trace, open_app):
    async with open_app(size=SMALL) as app:
        await app.press("comma", "space")
        assert "harbour: Leith" in pane_text(app.app.page.browser.answer)


async def test_calls_appear_while_an_answer_streams(open_app):
    pane, stream, asked = AnswerPane(), Stream(0), graded_from([True]).result
    async with open_app(lambda app: app.push_screen(ReadingScreen("", pane)), size=SMALL) as app:
        stream.parts = (ToolCall("look", '{"at": "sky"}'), ToolResult("Grey"), Media("image/png"))
        pane.show_stream(asked, stream)
        await app.sees('1 ▸ look at: "sky"')
        assert "[image/png: attached, not kept]" in app.text
        for chunk in ("It **is", " grey**.\n", "\nStay in."):
            stream.take(TextChunk(chunk))
            pane.show_stream(asked, stream)
        await app.sees("Stay in.")
        streamed = app.text
        assert "It is grey." in streamed
        parts = (*stream.parts, Text("".join(stream.text)))
        pane.show_answer(asked, Answer(turn=0, status=Status.COMPLETE, parts=parts))
        await app.settle()
        assert app.text == streamed


@pytest.fixture
def scored(trace, cli, server, tmp_path):
    server.respond = lambda body: reply(7)
    assert cli("score", tmp_path / "log.jsonl", "-j", server.name("j")).code == 0


async def test_a_scorecard_shows_steps_too(scored, open_app):
    async with open_app() as app:
        await app.press("enter")
        assert "▸ book berth: 3" in app.text
        await app.press("z")
        assert app.app.page.browser.answer.outer_size.width == 120
