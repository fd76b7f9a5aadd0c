from rubricate.core.errors import UserError
from rubricate.tui.screens import pickers


async def test_the_demo_is_started_from_home_and_is_listed_afterwards(open_app):
    async with open_app(home=True, size=(80, 24)) as app:
        await app.press("palette:demo")
        assert "model-written sample" in app.text
        await app.press("escape", "escape")
        assert "14/14 answered" in app.text


async def test_a_session_starts_from_a_servers_list_and_is_remembered(open_app, server, suite):
    async with open_app(home=True, size=(80, 24)) as app:
        await app.press("ctrl+n", "enter")
        await app.type(str(suite))
        await app.press("enter")
        await app.type("another")
        await app.type(server.url)
        await app.sees("scripted")
        await app.press("enter", "enter")
        await app.type(server.name("j"))
        await app.press("k", "enter")
        await app.sees("Every model answered.")
        await app.press("s")
        await app.sees("2/3 passed")
        await app.press("escape", "ctrl+n")
        assert server.name("scripted") in app.text


async def test_nothing_downloads_unasked_and_a_failure_leads_to_the_next_choice(
    open_app, monkeypatch
):
    tried = []

    async def unreachable(model, emit):
        tried.append(model.name)
        raise UserError("It could not be fetched.")

    monkeypatch.setattr(pickers, "try_model", unreachable)
    async with open_app(home=True) as app:
        await app.press("ctrl+n", "s")
        await app.sees("Download local:smollm3")
        assert tried == []
        await app.press("enter")
        await app.sees("Download local:qwen2.5-1.5b")
        await app.press("escape")
        assert tried == ["local:smollm3"]


async def test_the_configs_models_come_before_a_download(open_app, server, home):
    aliases = (f'[models.{name}]\nmodel = "{server.name(name)}"\n' for name in ("ant", "bee"))
    (home / "config.toml").write_text("".join(aliases))
    async with open_app(home=True, size=(80, 24)) as app:
        await app.press("ctrl+n")
        assert "ant" in app.text and "download" not in app.text
        await app.press("+", "enter", "s")
        assert app.app.project.session().settings.models == ("ant", "bee")


async def test_the_workbench_asks_before_it_takes_a_judge_that_must_be_downloaded(graded, open_app):
    async with open_app() as app:
        await app.press("O", "+")
        await app.type("Another")
        await app.type("local:smollm3")
        await app.sees("Download local:smollm3")
        await app.press("escape")
        assert "smollm3" not in app.text


async def test_a_model_that_is_typed_in_full_is_the_one_chosen(open_app, server, monkeypatch):
    async def served(model):
        return ["chatgpt-4o-latest", "gpt-4o"]

    monkeypatch.setattr(pickers, "served_models", served)
    async with open_app(home=True) as app:
        await app.press("T", "enter")
        await app.type("another")
        await app.type(server.url)
        await app.type("gpt-4o")
        assert server.name("gpt-4o") in app.text
