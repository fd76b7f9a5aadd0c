"""How the recommended judge is asked. A scripted server stands in for its weights."""

import re

import pytest

from rubricate.core.providers import Endpoint
from rubricate.host.files import remember_choices
from rubricate.llm.local.catalog import CHOICES, locate
from rubricate.llm.local.servers import LocalServers
from tests.support.judges import one_token
from tests.support.labelled import row
from tests.support.scripts import HAIKU, verdicts

RECOMMENDED = CHOICES[0]


@pytest.fixture(autouse=True)
def scripted_weights(server, home, monkeypatch):
    async def complete(self, model, call, patience):
        return await call(Endpoint(model, server.url, "key"))

    def respond(body):
        if body.get("logprobs"):
            return one_token(0.6)
        return verdicts(body, lambda _: True) if body["model"] != "m" else HAIKU

    monkeypatch.setattr(LocalServers, "complete", complete)
    server.respond = respond
    (home / "models").mkdir()
    locate(RECOMMENDED.name, home / "models").path.touch()


def test_it_is_asked_as_it_was_measured(server, cli, load):
    load([row(1, {})])
    assert cli("judge", "-j", RECOMMENDED.name).code == 0
    (asked,) = server.requests
    assert asked["logprobs"]
    assert asked["messages"][-1]["content"].splitlines()[-1].startswith("Criterion: ")


@pytest.mark.parametrize("name", [f"{RECOMMENDED.name}+reasoning=high", "local:qwen3-4b"])
def test_any_other_still_judges_in_full(server, cli, load, name):
    load([row(1, {})])
    assert cli("judge", "-j", name).code == 0
    assert [bool(asked.get("logprobs")) for asked in server.requests] == [False]


@pytest.mark.parametrize("quick", [True, False])
async def test_the_new_session_switch_starts_on_and_can_be_turned_off(
    open_app, server, suite, quick
):
    remember_choices(suite=str(suite), models=server.name("m"))
    async with open_app(home=True) as app:
        await app.press("ctrl+n")
        if not quick:
            await app.press("up", "up", "up", "up", "enter")
        await app.press("s")
        await app.sees("passed")
    judged = [asked for asked in server.requests if asked["model"] != "m"]
    assert {bool(asked.get("logprobs")) for asked in judged} == {quick}


async def test_each_built_in_judge_is_offered_with_its_kappa_or_as_not_measured(open_app):
    async with open_app(home=True, size=(80, 24)) as app:
        await app.press("ctrl+n", "down", "down", "enter")
        await app.sees("No judge")
        lines = app.text.splitlines()
    for name, about in [
        ("local:smollm3", "κ 0.[5-9]"),
        ("local:qwen3-4b", "not measured"),
        ("local:smollm2", "κ -?0.[01]"),
    ]:
        assert any(re.search(f"{name} .*{about}", line) for line in lines)
