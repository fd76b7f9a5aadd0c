"""The commands that run a suite and grade it: demo, run, resume, init, lint and mark."""

import shlex
from typing import Any

import click

from rubricate.cli import common
from rubricate.cli.jobs import falls_short, run_job
from rubricate.core.errors import UserError
from rubricate.core.files import decode, typed_path
from rubricate.core.sessions import Settings
from rubricate.core.text import counted, one_line
from rubricate.formats.suite.starter import write_skill, write_starter
from rubricate.host.files import standard_input
from rubricate.project.project import Project
from rubricate.project.runs import finish
from rubricate.project.session import Session
from rubricate.project.suites import lint_suite
from rubricate.runs.start import open_suite

escalate_option = click.option(
    "--escalate",
    metavar="JUDGE",
    help="Ask this judge about ties and unsure verdicts only, and let it decide them.",
)


@click.command("run")
@click.argument("suite")
@common.models_option("Who answers. In a project, the default is its app.")
@common.judges_option("Who judges. With none, you grade by hand.")
@click.option(
    "--system",
    "system_files",
    multiple=True,
    metavar="FILE",
    help="Use this system prompt. Each file is a candidate of its own.",
)
@escalate_option
@click.option("--only", multiple=True, metavar="TEST", help="Run only the test with this id.")
@click.option(
    "--repeat", type=click.IntRange(1, 1000), default=1, metavar="N", help="Runs of each test."
)
@common.concurrency_option
@common.max_tokens_option
@click.option(
    "--one-at-a-time",
    is_flag=True,
    help="On each server, get all of a model's answers, and judge afterwards.",
)
@click.option("--hide-models", is_flag=True, help="Hide the models' names until grading ends.")
@common.run_code_option
@common.fail_under_option
@common.headless_option
@common.grader_option
@common.project_option
@common.database_option
def run_command(headless: bool, fail_under: float | None, **choices: Any) -> int:
    """Answer and judge a suite: a path, or a bundled name.

    -m, -j, --system and --only can be repeated.
    """
    project = common.project()
    session = _start(project, **choices)
    code = run_job(session, finish, headless=headless)
    return code | falls_short(session, fail_under, min_rates=True)


def _start(
    project: Project,
    suite: str,
    only: tuple[str, ...],
    system_files: tuple[str, ...],
    **options: Any,
) -> Session:
    """This stands apart, so that a large suite's memory is free again before the run begins."""
    opened = open_suite(suite, only)
    for line in opened.left_out:
        common.say(f"Not carried over: {line}")
    return project.start.run(opened, Settings(**options), system_files)


@click.command("demo")
@common.headless_option
@common.grader_option
@common.database_option
def demo_command(headless: bool) -> int:
    """Replay a model-written sample session. No model is needed."""
    project = common.project()
    session = project.start.demo(paced=common.has_terminal() and not headless)
    return run_job(session, finish, headless=headless)


@click.command("resume")
@common.session_argument
@common.models_option("Add this model.")
@common.judges_option("Add this judge, which rules on the stored answers too.")
@escalate_option
@click.option(
    "--drop",
    "dropped",
    multiple=True,
    metavar="MODEL",
    help="Stop calling this model or judge. What it gave is kept.",
)
@click.option(
    "--new-criteria", is_flag=True, help="Take the criteria that the suite file has gained."
)
@common.concurrency_option
@common.max_tokens_option
@common.run_code_option
@common.fail_under_option
@common.headless_option
@common.grader_option
@common.project_option
@common.database_option
def resume_command(
    session_id: str | None, fail_under: float | None, headless: bool, **changes: Any
) -> int:
    """Finish what is missing or failed."""
    session = common.session(session_id)
    code = run_job(session, session.runs.resume(**changes), headless=headless)
    return code | falls_short(session, fail_under, min_rates=True)


@click.command("init")
@click.argument("place", metavar="[PATH]", default=".")
@click.option("--skill", is_flag=True, help="Write a skill for Claude Code and Codex instead.")
@common.database_option
def init_command(place: str, skill: bool) -> None:
    """Write a small suite to start from, and its system prompt.

    PATH is the suite's file or its folder. The default is suite.yaml, here.
    """
    if skill:
        common.say(f"Wrote {' and '.join(map(str, write_skill(typed_path(place))))}.")
        return
    written = [str(path) for path in write_starter(typed_path(place))]
    run = f"rubricate run {shlex.quote(written[0])} -m MODEL -j JUDGE"
    common.say(f"Wrote {' and '.join(written)}. `{run}` runs it.")


@click.command("lint")
@click.argument("suite")
@common.json_option
@common.database_option
def lint_command(suite: str, as_json: bool) -> int:
    """List a suite's problems, and the criteria that are checked exactly.

    Warnings exit 0, and errors 2.
    """
    report = lint_suite(suite)
    if as_json:
        common.show_json({"problems": report.problems, "checks": report.checks})
    else:
        for check in report.checks:
            criterion = one_line(check.criterion, 60)
            common.show(f"{suite}:{check.line}: exact: {criterion} → {one_line(check.description)}")
        for problem in report.problems:
            common.show(f"{suite}:{problem.line}: {problem.level}: {problem.message}")
    errors = report.errors
    first = f" The first is on line {errors[0].line}." if errors else ""
    common.say(
        f"{suite}: {counted(len(report.checks), 'exact check')}, "
        f"{counted(len(report.problems) - len(errors), 'warning')}, "
        f"{counted(len(errors), 'error')}.{first}"
    )
    return common.EXIT_BAD_INPUT if errors else 0


@click.command("mark")
@click.argument("claim", metavar="ID")
@click.argument("verdict", metavar="met|not-met|RATING|n/a|clear", required=False)
@click.option("--note", metavar="TEXT", help="Keep a note with the verdict.")
@click.option("--settle", is_flag=True, help="Give the last word where graders disagree.")
@common.grader_option
@common.database_option
def mark_command(claim: str, verdict: str | None, note: str | None, settle: bool) -> None:
    """Record your verdict, rating or vote. On a review's finding, met means that it is real.

    With - for ID, it reads lines of `ID VERDICT`, and stores all of them or none.
    A draw of the audit may also be answered cant-tell.
    """
    project = common.project()
    marks = []
    if claim != "-":
        marks, count = project.by_id.typed(claim, verdict or "", note, settle=settle), 1
    elif verdict:
        raise UserError("With -, each line gives its own verdict.")
    else:
        lines = decode(standard_input().read(), "standard input").split("\n")
        given = [(number, line.split()) for number, line in enumerate(lines, 1) if line.strip()]
        for number, (first, *rest) in given:
            try:
                marks += project.by_id.typed(first, " ".join(rest), note, settle=settle)
            except UserError as error:
                raise UserError(f"Line {number}: {error} Nothing was stored.") from error
        count = len(given)
    project.by_id.store(marks)
    common.say(f"Saved {counted(count, 'verdict')} from {project.grader}.")
