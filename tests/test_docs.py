"""The manual against the program."""

import re
import shlex
import tomllib
from pathlib import Path

import click
import pytest

from docs import make_reference
from rubricate.cli.main import cli
from rubricate.project.project import Project
from rubricate.tui.app import Rubricate

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def fenced(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [block for text in PAGES.values() for block in pattern.findall(text)]


def command_lines():
    for line in "".join(fenced("sh")).splitlines():
        for stage in re.split(r" [|>] ", line):
            if re.match(r"(\.venv/bin/)?rubricate ", stage):
                yield stage


def command(name):
    return cli.get_command(click.Context(cli), name)


@pytest.mark.parametrize("line", sorted(command_lines()))
def test_every_command_in_the_docs_parses(line):
    _, *words = shlex.split(line, comments=True)
    _, (name, *arguments), _ = cli.make_parser(click.Context(cli)).parse_args(words)
    named = command(name)
    given, extra, _ = named.make_parser(click.Context(named)).parse_args(arguments)
    assert not extra
    for parameter in named.params:
        value = given.get(parameter.name)
        if parameter.required:
            assert isinstance(value, str | list | tuple)
        if isinstance(parameter.type, click.Choice) and isinstance(value, str):
            assert value in parameter.type.choices


def test_the_tables_of_commands_and_keys_are_current():
    written = dict(make_reference.pages())
    assert written == {path: PAGES[path] for path in written}, "Run python docs/make_reference.py"


@pytest.mark.parametrize("example", fenced("toml"))
def test_every_config_example_is_accepted(example, home):
    (home / "config.toml").write_text(example)
    for name in tomllib.loads(example).get("templates", {}).values():
        (home / name).write_text("A template.")
    project = Project()
    try:
        assert Rubricate(project).theme
    finally:
        project.close()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", PAGES[page])
    for target, _, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(#([^)]*))?\)", prose):
        path = (page.parent / target).resolve() if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
