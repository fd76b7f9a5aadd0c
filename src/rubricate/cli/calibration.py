"""The commands that check a judge and compare models: audit, calibrate and compare."""

from typing import TYPE_CHECKING, Any

import click

from rubricate.cli import common
from rubricate.cli.common import show_app
from rubricate.core.codec import to_json
from rubricate.core.errors import UserError
from rubricate.measure.comparison_report import comparison_json, comparison_report
from rubricate.measure.report import calibration_report, gate
from rubricate.measure.report_json import calibration_json
from rubricate.measure.wording import DEFAULT_WIDTH
from rubricate.project import calibration
from rubricate.runs.workspace import Workspace

if TYPE_CHECKING:
    from rubricate.tui.app import Rubricate


@click.command("audit")
@common.session_argument
@click.option(
    "--draw", type=click.IntRange(1, 10**9), metavar="N", help="Print the next N ids, for `mark`."
)
@click.option(
    "--json", "as_json", is_flag=True, help="With --draw: add what is needed to label each."
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**53),
    metavar="N",
    help="Fix the order, when an audit starts.",
)
@click.option(
    "--criterion", metavar="TEXT", help="Draw only this criterion: its wording, part of it, or id."
)
@click.option(
    "--second", is_flag=True, help="As a second grader, label the draws that others have answered."
)
@common.headless_option
@common.grader_option
@common.database_option
def audit_command(
    session_id: str | None,
    draw: int | None,
    as_json: bool,
    seed: int | None,
    criterion: str | None,
    second: bool,
    headless: bool,
) -> None:
    """Label a random sample without seeing the verdicts, to measure the judge and the model."""
    if as_json and not draw:
        raise UserError("--json goes with --draw. `rubricate calibrate --json` has the figures.")
    workspace = common.workspace()
    session = common.session(workspace, session_id)
    audit = calibration.open_audit(workspace, session, seed, criterion)

    def opening(app: "Rubricate") -> None:
        from rubricate.tui.screens.audit import AuditScreen

        app.push_screen(AuditScreen(app.runner_for(session), audit, second=second))

    if draw:
        claims = calibration.draw(workspace, audit, draw, second=second)
        lines = (
            [to_json([_question(workspace, claim) for claim in claims], indent=2)]
            if as_json
            else claims
        )
        print("".join(f"{line}\n" for line in lines), end="")
        return
    if common.has_terminal() and not headless:
        show_app(workspace, opening)
    result = calibration.audit_result(workspace, session, audit, DEFAULT_WIDTH, second=second)
    common.show_blocks(result)


def _question(workspace: Workspace, claim: str) -> dict[str, Any]:
    graded, verdict = calibration.question(workspace, claim)
    turn = graded.result.test.turns[verdict.answer.turn]
    return {
        "id": claim,
        "prompt": turn.prompt,
        "messages": [
            {"role": message.role, "content": message.text}
            for message in graded.result.conversation(verdict.answer.turn)
        ],
        "reference": turn.reference,
        "response": verdict.answer.text,
        "criterion": verdict.criterion.text,
    }


@click.command("calibrate")
@common.session_argument
@common.json_option
@click.option(
    "--fail-under",
    "share",
    type=click.FloatRange(0, 1),
    callback=common.a_number,
    metavar="SHARE",
    help="Exit 1 unless the judge is shown to catch this share of both passes and misses.",
)
@common.database_option
def calibrate_command(session_id: str | None, as_json: bool, share: float | None) -> int:
    """Say how far each judge can be trusted, and what each model really scores."""
    workspace = common.workspace()
    measured = calibration.calibrate(workspace, common.session(workspace, session_id))
    if as_json:
        print(to_json(calibration_json(measured), indent=2))
    else:
        common.show_blocks(calibration_report(measured))
    if share is None:
        return 0
    common.say(gate(measured.panel.caught, share))
    return 0 if measured.panel.caught.reaches(share) else common.EXIT_ERRORS_LEFT


@click.command("compare")
@click.argument("session_ids", metavar="[SESSION]...", nargs=-1)
@common.json_option
@common.headless_option
@common.grader_option
@common.database_option
def compare_command(session_ids: tuple[str, ...], as_json: bool, headless: bool) -> None:
    """Put models side by side. Changes are measured from the first."""
    workspace = common.workspace()
    chosen = list(dict.fromkeys(common.session(workspace, each) for each in session_ids or [None]))
    comparison = calibration.compare(workspace, chosen)

    def opening(app: "Rubricate") -> None:
        from rubricate.tui.screens.matrix import MatrixScreen

        app.push_screen(MatrixScreen([app.runner_for(session) for session in chosen]))

    if as_json:
        print(to_json(comparison_json(comparison), indent=2))
    elif common.has_terminal() and not headless:
        show_app(workspace, opening)
    else:
        common.show_blocks(comparison_report(comparison))
