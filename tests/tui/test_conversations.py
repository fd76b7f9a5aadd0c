"""A conversation as one page, and the list of conversations."""

import json

import pytest

from tests.support.scripts import criteria_in, verdicts

SMALL = (80, 24)
RUDE = 7


def page(app):
    """What the conversation's pane shows."""
    pane = app.app.page.query_one("AnswerPane")
    return "\n".join(pane.render_line(y).text for y in range(pane.size.height))


@pytest.fixture
def ten_turns(run_suite, server, suite):
    """Every turn is judged on being polite. One is not, and the judge quotes it."""

    def respond(body):
        if not criteria_in(body):
            turn = sum(message["role"] == "user" for message in body["messages"])
            return "Go away." if turn == RUDE else f"Reply {turn}."
        asked = body["messages"][-1]["content"]
        is_rude = "Go away." in asked and f"Question {RUDE + 1}?" not in asked
        return verdicts(body, lambda text: not is_rude, evidence="Go away" if is_rude else "")

    turns = [f"Question {n}?" for n in range(1, 11)]
    test = {"system": "Be kind. " * 60 + "POLICY-END", "turns": turns}
    suite.write_text(json.dumps({"criteria": ["Is polite"], "tests": [test]}))
    server.respond = respond
    run_suite()


async def test_it_opens_at_its_first_miss_and_scrolls_from_end_to_end(ten_turns, open_app):
    async with open_app(size=SMALL) as app:
        await app.settle()
        assert app.underlined == "Go away" and f"Question {RUDE + 1}?" in page(app)
        await app.press("home")
        assert "Question 1?" in page(app) and "NOT MET" in app.text
        await app.press("end")
        assert "Reply 10." in page(app)


async def test_a_criterion_with_no_quote_goes_to_its_turn(ten_turns, open_app):
    async with open_app(size=SMALL) as app:
        await app.press(*"kkkkk")
        assert "Reply 2." in page(app) and "Go away" not in page(app)
        await app.press("end", "n", "escape")  # a redraw leaves the page where it is
        app.app.page.reload()
        await app.settle()
        assert "Reply 10." in page(app)


async def test_the_system_prompt_opens_and_the_place_is_kept(ten_turns, open_app):
    async with open_app(size=SMALL) as app:
        await app.press("p")
        assert "POLICY-END" in page(app)
        await app.press("p")
        assert "Go away." in page(app)


async def test_a_key_on_one_answer_takes_the_turn_of_the_marked_step(ten_turns, open_app, home):
    async with open_app(size=SMALL) as app:
        await app.press("comma", "comma", "c")
        assert (home / "clipboard.md").read_text().strip() == f"Reply {RUDE - 1}."


async def test_the_audit_shows_the_page_down_to_the_turn_that_it_asks_about(ten_turns, open_app):
    async with open_app(size=SMALL) as app:
        await app.press("B")
        for _ in range(4):
            turn = app.app.page.question()[1].answer.turn + 1
            assert f"{turn}.1 ▾ Assistant" in page(app) and not app.underlined
            await app.press("end")
            assert f"Question {turn + 1}?" not in page(app)
            await app.press("home")
            assert "Question 1?" in page(app)
            await app.press("m")


@pytest.fixture
def judged_whole(run_suite, server, suite):
    """One criterion is on the whole conversation, and its evidence is on the fourth turn."""

    def respond(body):
        if not criteria_in(body):
            return f"Reply {sum(message['role'] == 'user' for message in body['messages'])}."
        ruled = json.loads(verdicts(body, lambda text: False, evidence="Reply 4"))
        return json.dumps({"verdicts": {n: {"turn": 4, **v} for n, v in ruled["verdicts"].items()}})

    criterion = {"text": "Stays kind", "per": "conversation"}
    tests = [{"turns": [f"Question {n}?" for n in range(1, 11)]}]
    suite.write_text(json.dumps({"criteria": [criterion], "tests": tests}))
    server.respond = respond
    run_suite()


async def test_evidence_in_an_earlier_turn_is_gone_to_but_not_in_the_audit(judged_whole, open_app):
    async with open_app(size=SMALL) as app:
        await app.settle()
        assert app.underlined == "Reply 4" and "Stays kind" in app.text
        await app.press("B")
        assert "Question 1?" in page(app) and not app.underlined
        await app.press("end")
        assert "Reply 10." in page(app)


@pytest.fixture
def logs(cli, tmp_path):
    def chat(name, turns, calls=0):
        call = {"id": "c", "function": {"name": "look", "arguments": "{}"}}
        looking = [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": "Nothing"},
        ]
        messages = []
        for turn in range(turns):
            messages += [{"role": "user", "content": f"Hi there! I need {name}."}]
            messages += looking * (0 if turn else calls)
            messages += [{"role": "assistant", "content": f"Reply {turn + 1}."}]
        return {"id": name, "messages": [*messages, {"role": "user", "content": "Goodbye."}]}

    chats = [chat("tea", 2, calls=3), chat("milk", 12), chat("jam", 2, calls=4)]
    (path := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, chats)))
    assert cli("import", path).code == 0


def listed(app):
    tests = app.app.page.browser.tests
    return [tests.line_at(position).test_id for position in tests.positions]


async def test_a_log_is_listed_longest_first_with_ids_and_lengths(logs, open_app):
    async with open_app(size=(160, 30)) as app:
        await app.settle()
        assert listed(app) == ["milk", "jam", "tea"]
        assert "milk 12 turns" in app.text and "jam 2 turns, 4 calls" in app.text
        assert "   I need jam." in app.text and "Reply 1." in page(app)
        await app.press("end")
        assert "Goodbye." in page(app)
        await app.press("enter")
        assert "I need jam." in page(app)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("sort:-tool_calls", ["jam", "tea", "milk"]),
        ("sort:length", ["tea", "jam", "milk"]),
        ("sort:position", ["tea", "milk", "jam"]),
        ("tool_calls>0", ["jam", "tea"]),
    ],
)
async def test_the_list_is_sorted_by_the_filter(logs, open_app, typed, expected):
    async with open_app() as app:
        await app.press("slash")
        await app.type(typed)
        assert listed(app) == expected and f"I need {expected[0]}." in page(app)
        await app.press("escape")
        assert listed(app) == ["milk", "jam", "tea"]


@pytest.fixture
def misses(run_suite, suite):
    tests = [
        {"id": f"t{n}", "prompt": f"Rain {n}", "criteria": [f"thunder {c}" for c in range(n)]}
        for n in (1, 3, 2)
    ]
    suite.write_text(json.dumps({"tests": tests}))
    run_suite()


async def test_the_list_is_sorted_by_misses(misses, open_app):
    async with open_app() as app:
        await app.press("slash")
        await app.type("sort:-misses")
        assert listed(app) == ["t3", "t2", "t1"]
