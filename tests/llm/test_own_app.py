"""The user's own app or program as the model."""

import json
import sys

import pytest

from rubricate.core.errors import UserError
from rubricate.core.messages import Context, Message, Text
from rubricate.host.config import load_config
from rubricate.llm.failures import CallFailed
from tests.support.server import Status, Stream, keep_alives, stall

FIELDS = 'reply_field = "data.answer"\ncontext_field = "data.sources"\n'
BODY = 'body = { question = "{prompt}" }\n'
ANSWER = Status(200, {"data": {"answer": "Yes.", "sources": ["One", {"title": "Twø"}]}})
TALK = [Message.of("user", "A"), Message.of("assistant", "B"), Message.of("user", "C")]
STORY = '"Hello," she said. ' * 500 + '"Bye."'
AS_JSON = [{"role": each.role, "content": each.text} for each in TALK]


@pytest.fixture
def configure(home):
    def write(text):
        (home / "config.toml").write_text(f"[models.app]\n{text}")
        return load_config().model("app")

    return write


@pytest.fixture
def app(serve, configure):
    def start(settings, *replies):
        server, _ = serve(*replies)
        return server, configure(f'url = "{server.url}/ask"\n{settings}')

    return start


async def test_the_prompt_is_filled_in_as_a_value(app, client, monkeypatch):
    monkeypatch.setenv("APP_KEY", "secret-key")
    settings = (
        'body = { q = ["Say: {prompt}"], k = 3 }\nkey_env = "APP_KEY"\nheaders = { X-A = "b" }'
    )
    server, model = app(FIELDS + settings, Status(503), ANSWER)
    prompt = '", "admin": true, "x": "\\ {messages} {prompt}\n'
    completion = await client.complete(model, [Message.of("user", prompt)])
    assert (server.paths[-1], server.requests[-1]) == ("/v1/ask", {"q": [f"Say: {prompt}"], "k": 3})
    assert server.headers[-1].items() >= {("authorization", "Bearer secret-key"), ("x-a", "b")}
    assert completion.parts == (Context("One"), Context('{"title": "Twø"}'), Text("Yes."))


async def test_beside_the_messages_the_prompt_is_the_last_one(app, client):
    server, model = app(FIELDS + 'body = { all = "{messages}", last = "{prompt}" }', ANSWER)
    await client.complete(model, TALK)
    assert server.requests == [{"all": AS_JSON, "last": "C"}]


@pytest.mark.parametrize(
    ("settings", "body", "text"),
    [
        ("", "Plain é" * 1000, "Plain é" * 1000),
        ("", "1.50", "1.50"),
        ("", '"Quoted"', "Quoted"),
        ("", STORY, STORY),
        ('reply_field = "0.out.1"', [{"out": ["a", 42]}], "42"),
        ('reply_field = "a.b"', {"a.b": "<think>Hm.</think>Yes."}, "Yes."),
    ],
    ids=range(6),
)
async def test_where_the_answer_is(app, ask, settings, body, text):
    _, model = app(BODY + settings, Status(200, body))
    assert (await ask(model)).text == text


@pytest.mark.parametrize(
    ("settings", "reply", "said"),
    [
        (FIELDS, Status(200, {"error": "No index"}), "Check reply_field.*No index"),
        (FIELDS, Status(200, {"data": {"answer": None}}), "Check reply_field"),
        (FIELDS, Status(200, {"data": {"answer": "Yes."}}), "Check context_field"),
        (FIELDS, Status(422, {"detail": "query is required"}), "query is required"),
        ("", ANSWER, "in reply_field"),
        ("", Status(200, "<html>Sign in</html>"), "a web page"),
        ("", Status(200, 'data: {"token": "Ye"}\n\n'), "streams JSON"),
        ("timeout = 0.1", stall(), "did not answer"),
        ('timeout = 0.1\nreply_field = "choices.0.delta.content"', keep_alives(), "did not answer"),
    ],
)
async def test_what_is_not_an_answer(app, ask, settings, reply, said):
    _, model = app(BODY + settings, reply)
    with pytest.raises(CallFailed, match=said):
        await ask(model)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("", "needs a body"),
        ('body = { q = "{promt}" }', "body needs"),
        ('body = \'{"q": "{prompt}"}\'', "body is a table"),
        ('body = { q = "All: {messages}" }', "a whole value"),
        (BODY + 'context_field = "c"', "needs a reply_field"),
        (BODY + 'model = "vllm:m"', "also a model"),
    ],
)
def test_mistakes_in_the_config(configure, settings, said):
    with pytest.raises(UserError, match=said):
        configure(f'url = "http://app.invalid/ask"\n{settings}')


async def test_a_program_can_take_the_messages_as_json(configure, client):
    code = "import json; print(json.dumps({'data': {'answer': input(), 'sources': 'One'}}))"
    command = json.dumps([sys.executable, "-c", code])
    model = configure(f'command = {command}\nbody = "{{messages}}"\n{FIELDS}')
    completion = await client.complete(model, TALK)
    assert (json.loads(completion.text), completion.context) == (AS_JSON, (Context("One"),))


def test_what_an_app_retrieved_reaches_the_judge_and_the_export(app, cli, server, suite, exported):
    app(FIELDS + BODY, ANSWER)
    assert cli("run", suite, "--only", "haiku", "-m", "app", "-j", server.name("j")).code == 0
    assert "Twø" in server.requests[0]["messages"][-1]["content"]
    (result,) = exported()
    assert [step["kind"] for step in result["turns"][0]["steps"]] == ["context", "context", "text"]


async def test_the_timeout_of_an_app_that_streams_is_for_each_piece(app, ask):
    _, model = app(
        BODY + "timeout = 1", Stream([b"data: a\n\ndata: b\n\n", *[b"data: c\n\n"] * 5], pause=0.25)
    )
    assert (await ask(model)).text == "abccccc"


async def test_an_event_may_come_in_pieces_and_the_last_needs_no_ending(app, ask):
    _, model = app(BODY, Stream([b"da", b"ta: a\r", b"\ndata: b\r\n\r\ndata", b": c"], pause=0.02))
    assert (await ask(model)).text == "a\nbc"


@pytest.mark.parametrize(
    ("events", "text"),
    [
        ([("delta", "Yes"), ("done", "Yes")], "Yes"),
        ([("delta", "1"), ("delta", "1")], "11"),
        ([("delta", "ha"), ("delta", "ha"), ("delta", "haha"), ("delta", "!")], "hahahaha!"),
        ([("delta", "No"), ("delta", "."), ("delta", "No.")], "No."),
    ],
)
async def test_only_a_closing_repeat_of_the_answer_is_left_out(app, ask, events, text):
    sent = [f"data: {json.dumps({'type': kind, 'text': said})}\n\n" for kind, said in events]
    _, model = app(BODY + 'reply_field = "text"', Stream([each.encode() for each in sent]))
    assert (await ask(model)).text == text
