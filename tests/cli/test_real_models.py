"""Real models are near random here, so these assert shape and never a verdict."""

import pytest


def assert_graded(ran, results):
    turns = [turn for result in results for turn in result["turns"]]
    assert turns
    for turn in turns:
        assert turn["status"] in ("complete", "cut-off"), ran.err
        assert turn["response"].strip()
        assert turn["usage"]["output_tokens"] > 0
        assert all(len(criterion["judges"]) == 1 for criterion in turn["criteria"])


def test_the_quick_suite_on_the_built_in_model(cli, builtin, exported):
    ran = cli("run", "quick", "-m", builtin, "-j", builtin, "--max-tokens", 48)
    assert_graded(ran, exported())
    assert (ran.code, len(exported())) == (0, 5)
    assert "too small to trust" in ran.out


@pytest.mark.parametrize("name", ["ollama:smol@{}", "openai:smol@{}/v1", "anthropic:smol@{}"])
def test_a_short_suite_on_ollama_over_each_protocol(cli, ollama_url, home, exported, name):
    judge = f'[models.judge]\nmodel = "{name.format(ollama_url)}"\nmax_tokens = 300\n'
    (home / "config.toml").write_text(judge)
    options = ["--only", "memory", "--max-tokens", 24]
    ran = cli("run", "quick", "-m", name.format(ollama_url), "-j", "judge", *options)
    assert_graded(ran, exported())
