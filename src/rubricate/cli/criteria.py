"""The commands that list notes and criteria, and add a criterion."""

import asyncio

import click

from rubricate.cli import common
from rubricate.core.codec import to_json
from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.sessions import SessionInfo
from rubricate.core.suite import Criterion
from rubricate.core.text import counted
from rubricate.grading.rates import as_rows
from rubricate.project import criteria, notes, sessions
from rubricate.rubric.adding import Reach, typed_criterion, typed_weight
from rubricate.rubric.notes.report import notes_report
from rubricate.runs.workspace import Workspace


@click.command("notes")
@common.session_argument
@common.json_option
@common.database_option
def notes_command(session_id: str | None, as_json: bool) -> None:
    """List the notes, under the failures that they are grouped into."""
    workspace = common.workspace()
    session = common.session(workspace, session_id)
    listed = notes.list_notes(workspace, session)
    if as_json:
        print(to_json(listed, indent=2))
    elif listed:
        common.show_blocks(notes_report(listed, sessions.model_names_shown(workspace, session)))
    else:
        common.say("This session has no notes. In the app, n writes one.")


@click.command("criteria")
@common.session_argument
@click.option("--add", "text", metavar="TEXT", help="Add this criterion. `resume` judges it.")
@click.option("--weight", metavar="W", help="Its share of the score. Negative where MET is bad.")
@click.option("--test", "test_id", metavar="TEST", help="Add it only to the test with this id.")
@click.option("--category", metavar="NAME", help="Add it only to this category's tests.")
@common.json_option
@common.grader_option
@common.database_option
def criteria_command(
    session_id: str | None,
    text: str | None,
    weight: str | None,
    test_id: str | None,
    category: str | None,
    as_json: bool,
) -> None:
    """Show how often each criterion is passed, worst first, or add one."""
    if text is None and (weight, test_id, category) != (None, None, None):
        raise UserError("--weight, --test and --category go with --add.")
    workspace = common.workspace()
    session = common.session(workspace, session_id)
    if text is not None:
        criterion = typed_criterion(text, typed_weight(weight or ""))
        reach = criteria.named_reach(workspace, session, test_id, category)
        _add(workspace, session, criterion, reach)
    if as_json:
        models = list(sessions.tallies_by_model(workspace, session))
        print(to_json(as_rows(criteria.rates(workspace, session), models), indent=2))
    elif text is None:
        if blocks := criteria.report(workspace, session):
            common.show_blocks(blocks)
        else:
            common.say("No answer here has a criterion. `rubricate criteria --add TEXT` adds one.")


def _add(workspace: Workspace, session: SessionInfo, criterion: Criterion, reach: Reach) -> None:
    if not asyncio.run(criteria.add(workspace, session, criterion, reach)):
        common.say("That criterion is there already, so nothing was changed.")
        return
    tests = counted(criteria.count_tests(workspace, session, reach), "test")
    judge = "" if criteria.can_judge(session, criterion) else " -j JUDGE"
    resume = f"`rubricate resume {short(session.id)}{judge}`"
    common.say(f"Added to {tests}. {resume} judges the stored answers on it.")
