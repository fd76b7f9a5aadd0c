"""The built-in model, as far as it goes without any weights."""

import asyncio
from dataclasses import replace
from importlib.util import find_spec

import pytest

from rubricate.host.config import Config
from rubricate.llm.failures import CallFailed
from rubricate.llm.local import servers
from rubricate.llm.local.catalog import CHOICES, is_downloaded, locate, next_choice
from tests.support.server import Status, stall

needs_extra = pytest.mark.skipif(not find_spec("xllamacpp"), reason="needs the local extra")


@pytest.fixture
def hub(serve, monkeypatch, tmp_path):
    server, _ = serve("unused")
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return server


def test_each_choice_leads_to_a_smaller_one():
    following = [next_choice(choice.name) for choice in CHOICES]
    assert [each and each.size for each in following] == ["1.1 GB", "1.9 GB", "270 MB", None]
    assert next_choice("local:owner/repo") is None


def test_a_short_name_and_its_repository_share_one_download(tmp_path):
    assert not is_downloaded("local:qwen3-4b", tmp_path)
    locate("local:Qwen/Qwen3-4B-GGUF:q4_k_m", tmp_path).path.touch()
    assert is_downloaded("local:qwen3-4b", tmp_path)
    assert not is_downloaded("local:nonsense", tmp_path)


async def test_a_misspelt_name_gets_its_near_miss(ask):
    with pytest.raises(CallFailed, match="Did you mean 'local:smollm2'"):
        await ask(Config().model("local:smolm2"))


async def test_without_the_extra_it_says_what_to_install(ask, monkeypatch):
    monkeypatch.setattr(servers, "find_spec", lambda name: None)
    with pytest.raises(CallFailed, match=r"\[local\] extra"):
        await ask(Config().model("local:smollm2"))


@needs_extra
async def test_a_bad_file_fails_without_writing_to_the_terminal(ask, tmp_path, capfd):
    path = tmp_path / "mine.gguf"
    with pytest.raises(CallFailed, match="is not a file"):
        await ask(Config().model(f"local:{path}"))
    path.write_text("not a model")
    with pytest.raises(CallFailed, match="could not be loaded"):
        await ask(Config().model(f"local:{path}"))
    assert capfd.readouterr() == ("", "")


@needs_extra
async def test_a_model_that_cannot_be_fetched_leads_to_the_next(ask, hub):
    hub.listing = Status(403)
    with pytest.raises(CallFailed, match=r"403 for HuggingFaceTB.*Try local:qwen2\.5") as raised:
        await ask(Config().model(CHOICES[0].name))
    assert raised.value.lasting


@needs_extra
async def test_closing_does_not_wait_for_a_download(client, ask, hub, tmp_path):
    hub.listing = stall()
    call = asyncio.create_task(ask(Config().model("local:smollm2")))
    while not hub.paths and not call.done():
        await asyncio.sleep(0.05)
    call.cancel()
    await asyncio.wait_for(client.aclose(), 30)
    assert call.cancelled()
    assert not is_downloaded("local:smollm2", tmp_path / "models")


@needs_extra
def test_choosing_among_a_repositorys_files():
    from rubricate.llm.local.download import DownloadFailed, choose_file

    files = ["m-BF16.gguf", "m-F16.gguf", "m.q4_k_m.gguf", "mmproj-F16.gguf"]
    assert choose_file(files, None) == "m.q4_k_m.gguf"
    assert choose_file(files, "f16") == "m-F16.gguf"
    assert choose_file(["only.gguf"], None) == "only.gguf"
    with pytest.raises(DownloadFailed, match=":BF16, :F16, :q4_k_m"):
        choose_file(files, "Q2_K")
    with pytest.raises(DownloadFailed, match="several parts"):
        choose_file(["m-Q8_0-00001-of-00002.gguf"], None)


@needs_extra
async def test_a_start_that_makes_no_progress_is_given_up(ask, hub):
    hub.listing = stall()
    with pytest.raises(CallFailed, match="no progress in starting") as raised:
        await ask(replace(Config().model("local:owner/repo"), timeout=0.5))
    assert raised.value.lasting
