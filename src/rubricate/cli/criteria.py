"""The commands that list notes and criteria, and add a criterion."""

import asyncio
from contextlib import suppress

import click

from rubricate.cli import common
from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.suite import Criterion, Per
from rubricate.core.text import counted
from rubricate.project.session import Session
from rubricate.rubric.adding import Reach, typed_criterion, typed_weight, with_scale
from rubricate.rubric.notes.report import notes_report


@click.command("notes")
@common.session_argument
@common.json_option
@common.database_option
def notes_command(session_id: str | None, as_json: bool) -> None:
    """List the notes, under the failures that they are grouped into."""
    session = common.session(session_id)
    listed = session.notes.stored()
    if as_json:
        common.show_json(listed)
    elif listed:
        common.show_blocks(notes_report(listed, session.model_labels()))
    else:
        common.say("This session has no notes. In the app, n writes one.")


@click.command("criteria")
@common.session_argument
@click.option("--add", "text", metavar="TEXT", help="Add this criterion. `resume` judges it.")
@click.option("--weight", metavar="W", help="Its share of the score. Negative where MET is bad.")
@click.option(
    "--per",
    type=click.Choice([Per.CONVERSATION.value, Per.TURN.value], case_sensitive=False),
    help="Judge each conversation once, which is the default, or each turn.",
)
@click.option("--when", metavar="TEXT", help="The situation it is about. Elsewhere it is N/A.")
@click.option("--scale", metavar="LOW-HIGH", help="Have it rated, as with 1-5, and not MET or not.")
@click.option(
    "--words", metavar="N=TEXT", multiple=True, help="What a point stands for. Repeat it."
)
@click.option("--test", "test_id", metavar="TEST", help="Add it only to the test with this id.")
@click.option("--category", metavar="NAME", help="Add it only to this category's tests.")
@common.json_option
@common.grader_option
@common.database_option
def criteria_command(
    session_id: str | None,
    text: str | None,
    weight: str | None,
    per: str | None,
    when: str | None,
    scale: str | None,
    words: tuple[str, ...],
    test_id: str | None,
    category: str | None,
    as_json: bool,
) -> None:
    """Show how often each criterion is passed, worst first, or add one."""
    if text is None and {weight, per, when, scale, test_id, category} != {None}:
        raise UserError("--weight, --per, --when, --scale, --test and --category go with --add.")
    if words and scale is None:
        raise UserError("--words goes with --scale.")
    session = common.session(session_id)
    if text is not None:
        criterion = typed_criterion(
            text, typed_weight(weight or ""), Per(per or Per.CONVERSATION), when
        )
        if scale is not None:
            criterion = with_scale(criterion, scale, words)
        reach = session.criteria.named_reach(test_id, category)
        _add(session, criterion, reach, chose_per=per is not None)
    if as_json:
        common.show_json(session.criteria.rows())
    elif text is None:
        if blocks := session.criteria.report():
            common.show_blocks(blocks)
        else:
            common.say("No answer here has a criterion. `rubricate criteria --add TEXT` adds one.")


def _add(session: Session, criterion: Criterion, reach: Reach, *, chose_per: bool) -> None:
    if not asyncio.run(session.criteria.add(criterion, reach, chose_per=chose_per)):
        common.say("That criterion is there already, so nothing was changed.")
        return
    tests = counted(session.criteria.count_tests(reach), "test")
    judge = "" if session.criteria.can_judge(criterion) else " -j JUDGE"
    resume = f"`rubricate resume {short(session.id)}{judge}`"
    common.say(f"Added to {tests}. {resume} judges the stored answers on it.")
    if not session.settings.sample and (judge or session.criteria.can_judge()):
        with suppress(UserError):  # the config has lost a judge, which `resume` will say
            common.say(str(session.criteria.bill()))
