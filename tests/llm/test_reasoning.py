"""A model's settings: how they are written, sent and kept, and that its name stays true."""

from dataclasses import replace

import pytest

from rubricate.core.errors import UserError
from rubricate.core.messages import Message
from rubricate.core.models import Sampling
from rubricate.host.config import Config
from rubricate.llm.failures import CallFailed
from rubricate.runs.judge_call import version_of
from tests.support.server import Status, Stream, delta
from tests.support.wire import BY_PROVIDER

SUMMARY = {"type": "adaptive", "display": "summarized"}


def reply(provider):
    return Stream(list(BY_PROVIDER.get(provider, BY_PROVIDER["openai"])()))


def refusal(message):
    return Status(400, {"error": {"message": message}})


@pytest.mark.parametrize(
    ("provider", "level", "fields"),
    [
        ("openai", "high", {"reasoning_effort": "high"}),
        ("gemini", "off", {"reasoning_effort": "none"}),
        ("openrouter", "low", {"reasoning": {"effort": "low"}}),
        ("deepseek", "off", {"thinking": {"type": "disabled"}}),
        ("vllm", "off", {"chat_template_kwargs": {"enable_thinking": False}}),
        ("responses", "low", {"reasoning": {"effort": "low", "summary": "auto"}}),
        ("anthropic", "medium", {"thinking": SUMMARY, "output_config": {"effort": "medium"}}),
        ("anthropic", "off", {"thinking": {"type": "disabled"}}),
        ("openai", "minimal", {"reasoning_effort": "minimal"}),
        ("responses", "xhigh", {"reasoning": {"effort": "xhigh", "summary": "auto"}}),
        ("anthropic", "max", {"thinking": SUMMARY, "output_config": {"effort": "max"}}),
        ("ollama", "off", {"think": False}),
        ("ollama", "high", {"think": "high"}),
    ],
)
async def test_each_provider_gets_its_own_spelling(serve, ask, provider, level, fields):
    server, model = serve(reply(provider), provider=provider, reasoning=level)
    await ask(model)
    assert {name: server.requests[0][name] for name in fields} == fields


async def test_an_effort_and_a_schema_share_their_field(serve, ask):
    server, model = serve(reply("anthropic"), provider="anthropic", reasoning="low")
    await ask(model, schema={"type": "object"})
    assert set(server.requests[0]["output_config"]) == {"effort", "format"}


@pytest.mark.parametrize(
    ("name", "asked"), [("claude-opus-5", [SUMMARY] * 2), ("other", [None, SUMMARY])]
)
async def test_claude_gets_room_to_think_and_is_asked_for_a_summary(serve, ask, name, asked):
    server, model = serve(reply("anthropic"), provider="anthropic")
    for _ in range(2):
        await ask(replace(model, model=name))
    assert [body.get("thinking") for body in server.requests] == asked
    assert server.requests[0]["max_tokens"] == 64_000


async def test_an_older_claude_gets_a_budget_and_a_limit_that_it_takes(serve, ask, notices):
    server, model = serve(
        refusal("adaptive thinking is not supported on this model"),
        refusal("max_tokens: 64000 > 32000, which is the maximum allowed"),
        reply("anthropic"),
        provider="anthropic",
        reasoning="high",
    )
    await ask(model)
    body = server.requests[-1]
    assert body["thinking"]["budget_tokens"] < body["max_tokens"] <= 32_000
    assert notices == []


async def test_a_claude_without_disabled_is_sent_between_tools(serve, ask, notices):
    cannot = refusal('"thinking.type.disabled" is not supported for this model')
    server, model = serve(cannot, reply("anthropic"), provider="anthropic", reasoning="off")
    for _ in range(2):
        await ask(replace(model, model="claude-sonnet-5-5"))
    sent = [body["thinking"] for body in server.requests]
    assert sent == [{"type": "disabled"}, *[{"type": "between_tools"}] * 2]
    assert notices == []


@pytest.mark.parametrize(
    ("provider", "option", "objection", "calls"),
    [
        ("anthropic", "reasoning=off", "thinking.type is not supported", 2),
        ("anthropic", "reasoning=xhigh", "This model does not support effort xhigh", 1),
        ("anthropic", "stop=END", "stop_sequences: not supported", 1),
        ("anthropic", "seed=3", "", 0),
        ("openai", "reasoning=low", "Unrecognized: reasoning_effort", 1),
        ("openai", "temperature=0.2", "'temperature' does not support 0.2", 1),
        ("responses", "stop=END", "", 0),
        ("ollama", "reasoning=low", 'think value "low" is not supported', 1),
        ("vllm", "reasoning=medium", "Unknown field reasoning_effort", 1),
    ],
)
async def test_a_model_never_runs_without_a_setting_of_its_own(
    serve, ask, provider, option, objection, calls
):
    server, model = serve(*[refusal(objection)] * calls, reply(provider), provider=provider)
    setting = option.partition("=")[0]
    with pytest.raises(CallFailed, match=f"can't run with {setting}.*{objection}") as raised:
        await ask(Config().model(f"{model.name}+{option}"), schema={"type": "object"})
    assert (raised.value.lasting, len(server.requests)) == (True, calls)


async def test_high_switches_on_thinking_that_has_no_levels(serve, ask):
    refused = refusal('think value "high" is not supported')
    server, model = serve(refused, reply("ollama"), provider="ollama", reasoning="high")
    await ask(model)
    assert server.requests[1]["think"] is True


async def test_an_objection_to_one_prompt_does_not_stop_a_model_that_has_answered(serve, ask):
    _, model = serve("Yes.", refusal("This asks for the reasoning"), reasoning="low")
    await ask(model)
    with pytest.raises(CallFailed) as raised:
        await ask(model)
    assert not raised.value.lasting


async def test_a_schema_gives_way_to_reasoning(serve, ask):
    server, model = serve(refusal("No json_schema in thinking mode"), "{}", reasoning="low")
    await ask(model, schema={"type": "object"})
    body = server.requests[1]
    assert (body["reasoning_effort"], body["response_format"]) == ("low", {"type": "json_object"})


async def test_thinking_that_should_be_off_is_no_answer(serve, ask, client):
    thought = Stream([delta(reasoning_content="Hm."), delta("Yes.", finish="stop")])
    _, model = serve(thought, "<thinking>Hm.</thinking>Yes.", reasoning="off")
    with pytest.raises(CallFailed, match="thought all the same"):
        await ask(model)
    asked_for = await client.complete(model, [Message.of("user", "Plan in <thinking> tags.")])
    assert asked_for.text == "Yes."


async def test_openrouter_may_not_pass_a_setting_to_a_provider_that_ignores_it(serve, ask):
    server, model = serve("Yes.", provider="openrouter")
    await ask(model)
    await ask(replace(model, sampling=Sampling(seed=1)))
    assert [body.get("provider") for body in server.requests] == [
        None,
        {"require_parameters": True},
    ]


async def test_a_setting_in_a_name_outranks_a_tests(serve, ask):
    server, model = serve("Yes.")
    named = Config().model(f'{model.name}+temperature=0.2+seed=7+stop=["a b"]+max_tokens=90')
    await ask(named, sampling=Sampling(temperature=1, top_p=0.5))
    sent = {"temperature": 0.2, "top_p": 0.5, "seed": 7, "stop": ["a b"], "max_tokens": 90}
    assert {name: server.requests[0][name] for name in sent} == sent


def test_an_alias_takes_a_temperature_after_its_name(cli, server, suite, home):
    config = f'[models.small]\nmodel = "{server.name("m")}"\ntemperature = 1\ntop_p = 0.9\n'
    (home / "config.toml").write_text(config)
    cli("run", suite, "-m", "small", "-m", "small+temperature=0.2")
    assert {(body["temperature"], body["top_p"]) for body in server.requests} == {
        (1, 0.9),
        (0.2, 0.9),
    }


async def test_a_program_cannot_be_given_a_temperature(ask):
    program = replace(Config().model("cmd:claude"), command=("absent",), sampling=Sampling(0))
    with pytest.raises(CallFailed, match="can't be given temperature"):
        await ask(program)


async def test_extra_joins_tables_and_is_never_dropped(serve, ask):
    extra = {"options": {"top_k": 4}, "odd": 1}
    server, model = serve(refusal("Unknown field: odd"), provider="ollama", extra=extra, context=99)
    with pytest.raises(CallFailed, match="Unknown field: odd"):
        await ask(model, schema={"type": "object"})
    (body,) = server.requests
    assert body["options"] == {"num_ctx": 99, "top_k": 4}


def test_options_after_a_name():
    name = (
        'vllm:a+b@http://gpu.invalid/v1+extra={"s":"x+y=1?"}+extra.o.k=4+extra.w=no+reasoning=low'
    )
    model = Config().model(name)
    assert (model.name, model.model, model.base_url) == (name, "a+b", "http://gpu.invalid/v1")
    assert (model.reasoning, model.extra) == ("low", {"s": "x+y=1?", "o": {"k": 4}, "w": "no"})


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("vllm:m+reasoning=most", "one of off, minimal"),
        ("vllm:m+temprature=1", "Did you mean 'temperature'"),
        ("vllm:m+temperature=hot", "a number from 0 up"),
        ("vllm:m+temperature=NaN", "a number from 0 up"),
        ("vllm:m+top_p=2", "from 0 to 1"),
        ("vllm:m+max_tokens=0", "above 0"),
        ("vllm:m+seed=true", "a whole number"),
        ("vllm:m+seed=1+extra.seed=2", "also in extra"),
        ("cmd:claude+temperature=0", "takes no reasoning, sampling"),
        ("vllm:m+reasonning=low", "Did you mean 'reasoning'"),
        ("vllm:m+extra=3", "a JSON object"),
        ("vllm:m+extra={a:1}", "takes JSON"),
        ("vllm:m+extra.model=x", "can't set 'model'"),
        ("vllm:m+extra.a=NaN", "nan or inf"),
        ("cmd:claude+reasoning=low", "takes no reasoning"),
    ],
)
def test_bad_options(name, said):
    with pytest.raises(UserError, match=said):
        Config().model(name)


def test_both_are_part_of_a_judges_version_only_where_set():
    plain = Config().model("vllm:m")
    changed = [replace(plain, reasoning="off"), replace(plain, extra={"a": 1, "b": 2})]
    assert len({version_of(model, "").id for model in (plain, *changed)}) == 3
    assert (
        version_of(replace(plain, extra={"b": 2, "a": 1}), "").id == version_of(changed[1], "").id
    )
    assert not {"reasoning", "extra"} & plain.judging_settings().keys()


def test_a_session_keeps_the_options_that_its_model_first_answered_with(cli, server, suite, home):
    def run(level, *command):
        config = f'[models.big]\nmodel = "{server.name("m")}"\nreasoning = "{level}"\n'
        (home / "config.toml").write_text(config)
        server.requests.clear()
        return cli(*command).err, {body["reasoning_effort"] for body in server.requests}

    server.respond = lambda body: refusal("No.")
    run("low", "run", suite, "-m", "big")
    server.respond = lambda body: "Yes." if "haiku" in str(body) else refusal("No.")
    assert run("medium", "resume")[1] == {"medium"}
    said, sent = run("high", "resume")
    assert sent == {"medium"}
    assert "big keeps +reasoning=medium" in said
    assert "+reasoning=medium" in cli("export").out
