"""The commands that give fix prompts and prove fixes: review, fixes and verify."""

import sys
from pathlib import Path
from typing import Any

import click

from rubricate.cli import common
from rubricate.cli.jobs import run_headless, run_job
from rubricate.core.errors import UserError
from rubricate.core.sessions import Kind
from rubricate.fixes.report import fixes_report
from rubricate.fixes.setups import Options
from rubricate.host.clipboard import copy
from rubricate.project.reviews import ReviewFindings
from rubricate.project.runs import finish
from rubricate.project.session import Session
from rubricate.render.blocks import Block


@click.command("review")
@click.argument("revisions", required=False)
@click.option(
    "--diff",
    "patch",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    help="Review this patch file, or with - standard input.",
)
@click.option("--staged", "--cached", "staged", is_flag=True, help="Review the staged changes.")
@common.judges_option("A review engine. Repeat it for more.")
@click.option("--title", metavar="TEXT", help="The pull request's title, for the prompts.")
@click.option("--audit-only", is_flag=True, help="List the findings, with no fix prompts.")
@click.option(
    "--recheck",
    "again",
    is_flag=True,
    help="Mark the last review's findings resolved or still there. REVISIONS may name another.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["block", "changes"]),
    help="Exit 1 if a blocking bug stands, or with `changes` if any bug does.",
)
@common.concurrency_option
@common.headless_option
@common.grader_option
@common.project_option
@common.database_option
def review_command(
    judges: tuple[str, ...], again: bool, fail_on: str | None, headless: bool, **options: Any
) -> int:
    """Review a diff: the working tree, or REVISIONS as `git diff` takes them."""
    revisions = options["revisions"]
    if options["patch"] and (revisions or options["staged"]):
        raise UserError("--diff can't be given with revisions or --staged.")
    if options["staged"] and ".." in (revisions or ""):
        raise UserError("--staged can't be given with a range.")
    project = common.project()
    if again:
        session = project.session(revisions, Kind.REVIEW)
        job = ReviewFindings(session).recheck(judges)
    elif judges:
        session, job = project.start.review(judges, **options), finish
    else:
        raise UserError("Name at least one engine with -j, such as -j local:qwen3-4b.")
    code = run_job(session, job, headless=headless, report=_report)
    if fail_on and ReviewFindings(session).fails(fail_on):
        common.say(f"The review does not pass --fail-on {fail_on}.")
        return common.EXIT_ERRORS_LEFT
    return code


def _report(session: Session) -> list[Block]:
    """The prompts are printed as they are, since folding their lines would change the code."""
    fixes = session.findings.fixes()
    for piece in (*fixes_report(fixes), ""):
        common.show(piece)
    return session.runs.outcome()


@click.command("fixes")
@common.session_argument
@click.option("--grouped", is_flag=True, help="Give one prompt for each failure, not each miss.")
@common.json_option
@click.option("--copy", "finding_id", metavar="ID", help="Put this one's prompt on the clipboard.")
@common.database_option
def fixes_command(
    session_id: str | None, grouped: bool, as_json: bool, finding_id: str | None
) -> None:
    """Print the findings, each with its fix prompt or the reason that it has none."""
    session = common.session(session_id)
    if finding_id:
        session, finding = session.project.by_id.finding(finding_id, grouped=grouped)
        prompt = session.findings.prompt(finding)
        common.say(copy(prompt, sys.stderr.write if sys.stderr.isatty() else None))
        return
    fixes = session.findings.fixes(masking := session.project.masking(), grouped=grouped)
    if as_json:
        common.show_json([fix.as_json() for fix in fixes])
    else:
        for piece in fixes_report(fixes):
            common.show(piece)
    if masking.masked:
        common.say(masking.report())


@click.command("verify")
@click.argument("finding_id", metavar="ID")
@click.option("-m", "--model", metavar="MODEL", help="Who answers. Logs need it the first time.")
@click.option("--system", "system_file", metavar="FILE", help="Send this system prompt.")
@click.option(
    "--repeat", type=click.IntRange(1, 1000), metavar="N", help="Run each test N times, no more."
)
@common.json_option
@common.headless_option
@common.database_option
def verify_command(finding_id: str, as_json: bool, headless: bool, **options: Any) -> int:
    """Prove a fix, by runs before and after. Exits 0 only if it is proved."""
    session, finding = common.project().by_id.finding(finding_id)
    verifier = session.findings.verifier(finding, Options(**options))
    run_headless(session.project.open(verifier.session), verifier.run)
    proof = verifier.proof
    if as_json:
        common.show_json(proof.as_json())
    else:
        common.show("\n".join(proof.lines()))
    return 0 if proof.passed else common.EXIT_ERRORS_LEFT
