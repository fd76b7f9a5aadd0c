"""Two copies of one session that have each moved on."""

import json

import pytest


@pytest.fixture
def swap(cli, tmp_path, monkeypatch, home):
    """Take an export to the other person's home, and work there from now on."""
    homes = [home, tmp_path / "theirs"]

    def carry():
        cli("export", "-o", tmp_path / "carried.json")
        homes.reverse()
        monkeypatch.setenv("RUBRICATE_HOME", str(homes[0]))
        return cli("import", tmp_path / "carried.json")

    return carry


def test_a_merge_adds_no_server_to_call(graded, cli, server, swap):
    swap()
    cli("judge", "-j", server.name("theirs"))
    swap()
    server.requests.clear()
    cli("resume", "-m", server.name("later"))
    assert {request["model"] for request in server.requests} == {"later", "j"}


def test_two_people_under_one_name_are_pointed_out(graded, cli, criteria, swap, home):
    claim = criteria()[0]["id"]
    swap()
    cli("mark", claim, "met", "--grader", "root")
    cli("mark", claim, "not-met", "--grader", "root", "--db", home / "rubricate.db")
    assert "differ on 1 verdict by 'root'" in swap().err
    cli("mark", claim, "met", "--grader", "root")
    assert "differ" not in swap().err


def test_a_draw_handed_out_elsewhere_makes_no_blind_label_here(graded, cli, criteria, swap):
    cli("audit", "--draw", 9)
    swap()
    cli("mark", criteria()[0]["id"], "met")
    assert criteria()[0]["humans"][0]["how"] == "in-view"


async def test_prompts_tried_in_both_copies_are_all_kept(
    graded, open_app, exported, swap, monkeypatch, home, tmp_path, cli
):
    async def try_prompt(text):
        async with open_app() as app:
            await app.chat("T", text)

    await try_prompt("a")
    swap()
    await try_prompt("b")
    with monkeypatch.context() as mine:
        mine.setenv("RUBRICATE_HOME", str(home))
        await try_prompt("c")
    swap()
    cli("import", tmp_path / "carried.json")
    assert [result["turns"][0]["prompt"] for result in exported()] == ["a", "c", "b"]


def test_an_edited_export_is_never_taken_in_silence(graded, cli, tmp_path):
    export, file = cli("export").json, tmp_path / "edited.json"
    export["results"][0]["turns"][0]["criteria"][0]["humans"] = [{"name": "x", "met": False}]
    file.write_text(json.dumps(export))
    assert "not in `history`" in cli("import", file).err
    export["session"]["id"] = "a" * 20
    file.write_text(json.dumps(export))
    assert "already in another session" in cli("import", file).err
