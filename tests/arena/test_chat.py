import asyncio
import json
import re

import pytest

from rubricate.core.sessions import Settings
from tests.support.server import Status, Stream, delta, stall
from tests.support.terminal import RUBRICATE, Terminal

WORDS = {"ant": "Alpha", "bee": "Bravo", "cat": "Charlie", "dog": "Delta"}


def speak(body):
    if body["model"] == "judge":
        asked = body["messages"][-1]["content"]
        return json.dumps({"better": "A" if asked.index("Alpha") < asked.index("Bravo") else "B"})
    said = f"{WORDS[body['model']]} says {len(body['messages'])}"
    return Stream([delta(reasoning="Pondering"), delta(said, finish="stop")])


@pytest.fixture
def chat(open_app, server):
    server.respond = speak

    def opened(*models, judges=(), system=None, **options):
        settings = Settings(
            models=tuple(map(server.name, models)), judges=tuple(map(server.name, judges))
        )
        return open_app(
            lambda app: app.open_chat(app.project.start.chat(settings, system)), **options
        )

    return opened


def key_for(ui, word):
    return str(re.findall("|".join(WORDS.values()), ui.text).index(word) + 1)


def ranking(cli):
    return [(each["label"], each["votes"]) for each in cli("leaderboard", "--json").json["models"]]


async def test_a_vote_is_blind_and_then_names_the_models(chat, cli):
    async with chat("ant", "bee", "cat", "dog", size=(160, 45)) as ui:
        await ui.type("Hello")
        assert all(f"{word} says 1" in ui.text for word in WORDS.values())
        assert not re.search(r"openai:|Thinking|tok/s|\d s\b", ui.text)
        await ui.press(key_for(ui, "Charlie"))
        assert "★ best · openai:cat" in ui.text and "Thinking" in ui.text
        assert ranking(cli)[0] == ("openai:cat", 3)
        await ui.type("/undo")
        assert ranking(cli) == []


async def test_sides_are_shuffled_for_each_prompt(chat):
    async with chat("ant", "bee") as ui:
        places = set()
        for number in range(30):
            await ui.type(f"/new n{number}")
            places.add(key_for(ui, "Alpha"))
            if len(places) == 2:
                break
        assert places == {"1", "2"}


async def test_a_follow_up_a_new_system_prompt_and_the_history(chat, server, tmp_path, exported):
    (tmp_path / "system.md").write_text("Be brief.")
    async with chat("ant", system=str(tmp_path / "system.md")) as ui:
        assert "System prompt: Be brief." in ui.text
        await ui.type("1 + 1?")
        await ui.type("And then?")
        assert "Alpha says 4" in ui.text
        await ui.type("/system")
        assert ui.app.screen.line.text == "/system Be brief."
        await ui.type("/system Be kind.")
        await ui.press("up", "up", "up", "enter")
        await ui.type("/again")
    assert [m["content"] for m in server.requests[-1]["messages"]] == ["Be kind.", "And then?"]
    assert [len(each["history"]["answers"]) for each in exported()] == [2, 2]


async def test_a_pasted_prompt_keeps_its_lines(chat, server):
    from textual.events import Paste

    async with chat("ant") as ui:
        ui.app.post_message(Paste("one\r\n\ttwo"))
        await ui.press("enter")
    assert server.requests[0]["messages"][0]["content"] == "one\n\ttwo"


async def test_a_chat_with_no_prompt_leaves_no_session(chat, cli):
    async with chat("ant") as ui:
        await ui.type("/agian")
        assert "Did you mean" in ui.text and ui.app.screen.line.text == "/agian"
    assert cli("sessions", "--json").json == []


async def test_a_model_that_fails_or_stalls_holds_up_nothing_and_loses_no_vote(chat, server, cli):
    faults = {"cat": Status(400, {"error": "no"}), "dog": stall("Delta")}
    server.respond = lambda body: faults.get(body["model"]) or speak(body)
    async with chat("ant", "bee", "cat", "dog", size=(160, 45)) as ui:
        ui.burst(*"Hi", "enter")
        for text in ("Alpha", "Bravo", "Delta", "Failed", "Vote, or"):
            await ui.sees(text)
        ui.burst(*"/stop", "enter")
        await ui.settle()
        await ui.press("0")
    assert sorted(ranking(cli)) == [("openai:ant", 1), ("openai:bee", 1)]


async def test_a_narrow_terminal_has_tabs(chat):
    async with chat("ant", "bee", "cat", size=(60, 24)) as ui:
        await ui.type("Hello")
        seen = set()
        for _ in range(3):
            (word,) = re.findall("|".join(WORDS.values()), ui.text)
            seen.add(word)
            await ui.press("tab")
        assert len(seen) == 3 and "[1] [2] [3]" in ui.text


async def test_no_vote_is_taken_on_an_answer_that_was_never_shown(chat, cli):
    async with chat("ant", "bee", "cat", size=(100, 24)) as ui:
        await ui.type("Hello")
        (unread,) = set(WORDS.values()) - {"Delta", *re.findall(r"(\w+) says", ui.text)}
        await ui.press("1")
        assert "Answer 3 had not been shown" in ui.text and f"{unread} says" in ui.text
        assert ranking(cli) == []
        await ui.press("1")
        assert len(ranking(cli)) == 3


async def test_the_judges_vote_is_shown_only_after_ones_own(chat):
    async with chat("ant", "bee", judges=["judge"]) as ui:
        await ui.type("Hello")
        assert "judge" not in ui.text
        await ui.press("equals_sign")
        assert "judge: best" in ui.text and ui.text.count("★ tie") == 2


async def test_a_model_that_joins_later_answers_the_old_prompts_and_is_offered_first(
    chat, open_app, cli, server, exported
):
    async with chat("ant", "bee") as ui:
        await ui.type("One")
        await ui.press(key_for(ui, "Alpha"))
        await ui.type("/new Two")
    assert (await asyncio.to_thread(cli, "resume", "-m", server.name("cat"))).code == 0
    async with open_app(home=True) as ui:
        await ui.press("enter", "v")
        assert "Charlie" in ui.text and "openai:" not in ui.text and "4 more" in ui.text
        await ui.press(key_for(ui, "Charlie"))
        assert "★ best · openai:cat" in ui.text and "3 more" in ui.text
        await ui.press("R")
        assert "openai:cat" in ui.text and "too close to call" in ui.text
    hows = [o["how"] for each in exported() for o in each["history"]["opinions"]]
    assert sorted(hows) == ["audit", "in-view"]


async def test_hidden_models_have_new_letters_on_each_test_and_no_tells(
    run_suite, server, suite, open_app
):
    server.respond = speak
    suite.write_text(
        "tests:\n" + "".join(f"- {{prompt: Q{n}, criteria: [Fine]}}\n" for n in range(40))
    )
    await asyncio.to_thread(run_suite, "--hide-models", models=["ant", "bee"], judges=[])
    async with open_app() as ui:
        seen = set()
        for _ in range(40):
            assert "answer A of 2" in ui.text and not re.search("openai:|Thinking|tok/s", ui.text)
            seen.update(re.findall("Alpha|Bravo", ui.text))
            if len(seen) == 2:
                break
            await ui.press("]")
        assert len(seen) == 2
        await ui.press("H")
        assert "openai:" in ui.text and "Thinking" in ui.text


async def test_hidden_names_can_be_revealed_while_voting(run_suite, open_app):
    await asyncio.to_thread(run_suite, "--hide-models", models=["ant", "bee"])
    async with open_app() as ui:
        await ui.press("v")
        assert "openai:" not in ui.text
        await ui.press("H")
        assert "openai:ant" in ui.text


async def test_after_a_space_a_prompt_may_look_like_a_command(chat, server):
    async with chat("ant") as ui:
        await ui.type(" /tmp is full")
    assert server.requests[0]["messages"][0]["content"] == "/tmp is full"


def test_a_chat_may_start_a_new_database(server, tmp_path):
    command = (*RUBRICATE, "chat", "-m", server.name("ant"), "--db", tmp_path / "new.db")
    with Terminal(*command) as terminal:
        terminal.wait_for("Your prompt goes to")
