"""The demo's tour, walked by pressing only what the screen suggests."""

import re

import pytest

from rubricate.project.runs import finish
from rubricate.runs.recording import recording


def start(app):
    app.open_session(app.project.start.demo(paced=False), finish)


async def suggestion(app):
    await app.settle()
    await app.pilot.pause(0.15)  # the tour looks ten times a second
    bar = app.app.page.query_one("#tour")
    return " ".join(strip.text.strip() for strip in bar.render_lines(bar.outer_size.region))


async def follow(app, job):
    """Choose a job, and press what the tour says until it is done."""
    await app.sees("Which job")
    await app.type(job)
    pressed = []
    while "done:" not in (said := await suggestion(app)):
        assert len(pressed) < 20, (pressed, said)
        assert not said.endswith("…"), "it fits in its rows"
        assert app.app.screen is not app.app.page or said[:40] in app.text
        pressed.append(re.search(r"press (\S+)", said)[1])
        await app.press(pressed[-1])
    assert said.endswith("other tours.")
    return " ".join(pressed)


async def test_the_tour_of_an_apps_answers_ends_in_a_proved_fix(open_app, home):
    async with open_app(start, size=(80, 24)) as app:
        assert re.fullmatch("G enter F( j)* f y V", await follow(app, "app"))
        assert "nothing of yours was tested" in await suggestion(app)
        assert "✓ proved fixed" in app.text
    assert recording().criterion in (home / "clipboard.md").read_text()


async def test_the_tour_of_models_ends_in_a_ranking(open_app):
    async with open_app(start, size=(80, 24)) as app:
        assert await follow(app, "models") == "v 1 1 1 1 1 R"
        assert "From people's votes on 5 pairs" in app.text


async def test_the_tour_of_a_judge_ends_in_its_agreement(open_app):
    async with open_app(start, size=(80, 24)) as app:
        assert await follow(app, "judge") == f"B {'m ' * 10}J"
        assert re.search(r"the panel +10 ", app.text)


async def test_the_tour_names_remapped_keys_and_leads_back_from_elsewhere(open_app, home):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text('[keys]\nadd-criterion = "semicolon"')
    async with open_app(start, size=(80, 24)) as app:
        await app.sees("Which job")
        await app.type("app")
        assert "press ; to name" in await suggestion(app)
        await app.press("J")
        assert "press A to go back" in await suggestion(app)


@pytest.fixture
def demo(cli):
    cli("demo")


async def test_another_wording_is_left_to_the_person(demo, open_app, criteria):
    async with open_app() as app:
        await app.press("G")
        assert recording().criterion in app.text
        await app.type("Is cheerful")
        await app.sees("no recorded verdicts")
        assert "Tour:" not in app.text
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
