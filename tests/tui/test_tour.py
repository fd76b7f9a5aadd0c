"""The demo's tour, walked by pressing only what the screen suggests."""

import re

import pytest

from rubricate.project.runs import finish
from rubricate.runs.recording import recording

KEY_NAMES = {"esc": "escape"}


def start(app):
    app.open_session(app.project.start.demo(paced=False), finish)


async def suggestion(app):
    await app.settle()
    await app.pilot.pause(0.15)  # the tour looks ten times a second
    bar = app.app.page.query_one("#tour")
    return " ".join(strip.text.strip() for strip in bar.render_lines(bar.outer_size.region))


async def test_following_the_suggestions_walks_the_whole_loop(open_app, home, cli):
    pressed = []
    async with open_app(start, size=(80, 24)) as app:
        while "done:" not in (said := await suggestion(app)):
            assert len(pressed) < 30, (pressed, said)
            assert not said.endswith("…"), "it fits in its rows"
            assert app.app.screen is not app.app.page or said[:40] in app.text
            key = re.search(r"press (\S+)", said)[1]
            if typed := re.search('such as "(.*)"', said):
                app.burst(*typed[1])
            pressed.append(key)
            if "or x if not" in said and not app.app.page._asked[1].met:
                key = "x"  # agreeing with the judges keeps the misses that the tour goes on to fix
            await app.press(KEY_NAMES.get(key, key))
        assert "nothing of yours was tested" in said, app.text
        assert said.endswith("`rubricate import`.")
        assert "✓ proved fixed" in app.text
    assert pressed[:7] == ["j", "n", "down", "enter", "G", "enter", "B"]
    assert (pressed.count("m") + pressed.count("x"), pressed[-3:]) == (10, ["f", "y", "V"])
    assert recording().criterion in (home / "clipboard.md").read_text()
    notes = cli("notes", "--json").json
    assert [(note["text"], note["criterion"]) for note in notes] == [("Result is last", None)]


async def test_the_tour_names_remapped_keys_and_leads_back_from_elsewhere(open_app, home):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text('[keys]\nnote = "semicolon"')
    async with open_app(start, size=(80, 24)) as app:
        await app.press("right_square_bracket")
        assert "press ; to note" in await suggestion(app)
        await app.press("K")
        assert "press esc to go back" in await suggestion(app)


@pytest.fixture
def demo(cli):
    cli("demo")


async def test_another_wording_is_left_to_the_person(demo, open_app, criteria):
    async with open_app() as app:
        await app.press("G")
        assert recording().criterion in app.text
        await app.type("Is cheerful")
        await app.sees("no recorded verdicts")
        assert "Sample tour" not in app.text
    own = [each for each in criteria() if each["text"] == "Is cheerful"]
    assert len(own) == 16
    assert not any(each["judges"] for each in own)


@pytest.fixture
def failures(demo, cli):
    for wording in ("Is cheerful", recording().criterion):
        cli("criteria", "--add", wording)
    cli("resume")
    return cli("fixes", "--grouped", "--json").json


def test_verify_replays_only_the_recorded_fix_and_says_so(cli, failures):
    recorded, other, *_ = (each["id"] for each in failures)
    proved = cli("verify", recorded)
    assert (proved.code, "model-written sample" in proved.out) == (0, True), proved.out
    assert cli("verify", recorded, "--json").json["fixed"] == ["backup", "savings"]
    for refused in ([other], [recorded, "-m", "ollama:mine"]):
        ran = cli("verify", *refused)
        assert (ran.code, "The sample" in ran.err) == (2, True)
