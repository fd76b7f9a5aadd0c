"""A key in a model's `extra` goes to its server, and into nothing that is shared."""

import pytest

from tests.support.scripts import SUITE, model_and_judge

KEY = "Zq81hunter2Xv93Lm5"


@pytest.fixture
def ran(cli, server, home, tmp_path):
    server.respond = model_and_judge
    extra = f'extra = {{ api_key = "{KEY}", top_k = 40 }}'
    aliases = (f'[models.{name}]\nmodel = "{server.name(name)}"\n{extra}\n' for name in "mj")
    (home / "config.toml").write_text("".join(aliases))
    (suite := tmp_path / "suite.yaml").write_text(SUITE)
    return cli("run", suite, "-m", "m", "-j", "j")


def test_reports_name_the_settings_without_the_key(ran, cli, server):
    assert {request["api_key"] for request in server.requests} == {KEY}
    for report in (ran, *(cli("export", "--format", form) for form in ("html", "junit"))):
        assert "top_k" in report.out
        assert KEY not in report.out


def test_a_judge_with_a_key_is_not_saved_as_a_file(ran, cli, tmp_path):
    refused = cli("judge", "-j", "j", "--save", saved := tmp_path / "strict.judge.yaml")
    assert (refused.code, "holds a secret" in refused.err, saved.exists()) == (2, True, False)
