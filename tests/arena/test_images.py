import json
import sqlite3
from base64 import b64encode
from contextlib import closing
from io import BytesIO

import pytest
from PIL import Image

from rubricate.core.images import MAX_BYTES
from rubricate.core.sessions import Settings
from tests.support.labelled import write
from tests.support.scripts import model_and_judge
from tests.support.server import Status

_file = BytesIO()
Image.new("RGB", (40, 30), "red").save(_file, "png")
PNG = _file.getvalue()
BASE64 = b64encode(PNG).decode()
URL = f"data:image/png;base64,{BASE64}"
SUITE = "tests:\n- {prompt: What colour?, images: %s, criteria: [Says red]}\n- prompt: Hello\n"


@pytest.fixture
def pictured(suite, server):
    server.respond = lambda body: "Red"
    (suite.parent / "red.png").write_bytes(PNG)
    suite.write_text(SUITE % "red.png")


def stored(home):
    with closing(sqlite3.connect(home / "rubricate.db")) as db:
        return [data for (data,) in db.execute("SELECT data FROM images")]


def test_an_image_goes_to_the_model_and_the_judge(pictured, run_suite, server):
    server.respond = lambda body: "Red" if body["model"] == "m" else '{"verdicts": []}'
    run_suite()
    block = {"type": "image_url", "image_url": {"url": URL}}
    seen = {r["model"] for r in server.requests if r["messages"][-1]["content"][0] == block}
    assert seen == {"m", "j"}


@pytest.mark.parametrize(
    ("provider", "form"),
    [
        ("anthropic", {"type": "base64", "media_type": "image/png", "data": BASE64}),
        ("ollama", {"content": "What colour?", "images": [BASE64]}),
        ("responses", {"type": "input_image", "image_url": URL}),
    ],
)
def test_each_protocol_has_its_own_form(pictured, cli, suite, server, provider, form):
    server.respond = lambda body: Status(400, {"error": "no"})
    cli("run", suite, "-m", f"{provider}:m@{server.url}")
    assert json.dumps(form)[1:-1] in json.dumps(server.requests)


def test_a_model_that_cannot_see_says_so_and_is_not_scored(pictured, run_suite, server, exported):
    refusal = Status(500, {"error": {"message": "image input is not supported - hint: mmproj"}})
    server.respond = lambda body: refusal if "image_url" in str(body) else model_and_judge(body)
    assert "can't see images" in run_suite().err
    with_image, without = exported()
    assert (with_image["score"], without["turns"][0]["status"]) == (None, "complete")
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("name", "data", "problem"),
    [
        ("big.png", PNG + bytes(MAX_BYTES), "over the limit of 5 MB"),
        ("notes.png", b"password", "is not a PNG"),
        ("../up.png", PNG, "outside the suite's folder"),
        ("gone.png", None, "gone.png"),
    ],
    ids=["large", "other", "outside", "missing"],
)
def test_a_bad_image_is_refused(cli, tmp_path, name, data, problem):
    (folder := tmp_path / "suite").mkdir()
    (folder / "s.yaml").write_text(SUITE % name)
    if data:
        (folder / name).write_bytes(data)
    ran = cli("lint", folder / "s.yaml")
    assert ran.code == 2 and "s.yaml:2: error: images:" in ran.out and problem in ran.out


def test_an_image_is_stored_once_and_goes_with_its_last_session(
    pictured, run_suite, cli, home, tmp_path
):
    for _ in range(2):
        run_suite(judges=[])
    cli("export", "-o", tmp_path / "saved.json")
    for session in cli("sessions", "--json").json:
        assert stored(home) == [PNG]
        cli("delete", session["id"], "--yes")
    assert stored(home) == []
    cli("import", tmp_path / "saved.json")
    assert f'<img src="{URL}"' in cli("export", "--format", "html").out
    assert URL in cli("export", "--format", "suite").out


def test_a_logs_image_is_kept_and_its_url_is_never_fetched(cli, tmp_path, server, home, exported):
    blocks = [{"type": "image_url", "image_url": {"url": url}} for url in (URL, server.url)]
    asked = {"role": "user", "content": [{"type": "text", "text": "Look"}, *blocks]}
    row = {"messages": [asked, {"role": "assistant", "content": "Red"}]}
    cli("import", write(tmp_path / "log.jsonl", [row]))
    html = cli("export", "--format", "html").out
    assert stored(home) == [PNG] and html.count("<img") == 1 and not server.connections
    assert exported()[0]["turns"][0]["prompt"] == "Look\n\n(image_url, not shown)"


async def test_an_image_is_attached_in_a_chat_and_previewed(
    pictured, open_app, server, suite, monkeypatch
):
    monkeypatch.delenv("NO_COLOR", raising=False)
    settings = Settings(models=(server.name("m"),))
    async with open_app(lambda app: app.open_chat(app.project.start.chat(settings))) as ui:
        await ui.type(f"/image '{suite.parent / 'red.png'}'")
        assert "about 1 image" in ui.text
        await ui.type("What colour?")
        assert "1 image: ctrl+o shows it" in ui.text and URL in str(server.requests)
        await ui.press("ctrl+o")
        assert "▀" * 40 in ui.text


@pytest.mark.parametrize("name", ["ollama:smol@{}", "openai:smol@{}/v1"])
def test_an_image_that_ollama_drops_in_silence_fails_the_answer(
    ollama_url, pictured, cli, suite, name
):
    ran = cli("run", suite, "-m", name.format(ollama_url), "--max-tokens", 2)
    assert "can't see images" in ran.err
