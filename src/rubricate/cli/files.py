"""The commands that take or write a file: import, export and score."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import click

from rubricate.cli import common
from rubricate.cli.jobs import falls_short, run_job
from rubricate.core.errors import UserError
from rubricate.core.files import open_file
from rubricate.core.sessions import Settings
from rubricate.host.files import standard_input
from rubricate.project.exports import FORMATS
from rubricate.runs.scorecards.prompt import DEFAULT_BUDGET, LEAST_BUDGET

column_option = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="FIELD=NAME",
    help="Which of a table's columns holds the prompt, response, verdict, notes and so on.",
)

where_option = click.option(
    "--where",
    metavar="FILTER",
    help='Only the answers that pass this filter, such as "missed criterion:polite plan:pro".',
)


@click.command("import")
@click.argument("file", metavar="FILE|FOLDER", type=click.Path(exists=True, allow_dash=True))
@column_option
@click.option("--skip-bad", is_flag=True, help="Import the good rows, and name the rest.")
@click.option(
    "--sample", type=click.IntRange(1, 10**9), metavar="N", help="Keep a random N conversations."
)
@click.option("--seed", type=click.IntRange(0, 2**53), metavar="N", help="Fix what --sample keeps.")
@click.option("--grader", metavar="NAME", help="Who filled in the audit's sheet.")
@common.project_option
@common.database_option
def import_command(file: str, columns: tuple[str, ...], **options: Any) -> None:
    """Bring in answers that you already have: a table, chat logs, traces or an export.

    The format is told from the content. An export of a session that is already here is merged
    into it, and a filled sheet from `audit -o` gives its labels to that audit. The session's id is
    printed. With - for FILE, it reads standard input.
    """
    from rubricate.project.importing import Import

    if options["seed"] is not None and options["sample"] is None:
        raise UserError("--seed goes with --sample.")
    project = common.project()
    with _rereadable(file) as source:
        name = "standard input" if file == "-" else file
        session, notes = Import(project, source, name, columns, **options).run()
    for note in notes:
        common.say(note)
    common.say(f"Imported {session.title}: {session.runs.status()}")
    print(session.id)


@contextmanager
def _rereadable(file: str) -> Iterator[Path | BinaryIO]:
    """Telling the format takes more than one pass, and a pipe can be read only once."""
    path = Path(file)
    if file != "-" and (path.is_file() or path.is_dir()):
        yield path
        return
    with TemporaryFile() as copy:
        with nullcontext(standard_input()) if file == "-" else open_file(path) as pipe:
            shutil.copyfileobj(pipe, copy)
        yield copy


@click.command("export")
@common.session_argument
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS),
    help="The default goes by the ending of -o, and is otherwise json.",
)
@common.output_option("Write to this file.")
@click.option("--bom", is_flag=True, help="Start CSV with a byte-order mark, as Excel needs.")
@where_option
@common.fail_under_option
@common.database_option
def export_command(
    session_id: str | None,
    form: str | None,
    output: Path | None,
    bom: bool,
    fail_under: float | None,
    where: str | None,
) -> int:
    """Write a session out, as data or as a report."""
    if session_id and not output and Path(session_id).suffix:
        raise UserError(f"'{session_id}' is not a session's id. To write that file, put -o first.")
    session = common.session(session_id)
    target = output or sys.stdout.buffer
    if masked := session.history.export(target, form, fail_under, bom=bom, where=where):
        common.say(masked)
    return int(falls_short(session, fail_under))


@click.command("score")
@click.argument("source", metavar="[FILE|SESSION]", required=False)
@common.judges_option("Who scores. Repeat it for a panel.")
@click.option(
    "--budget",
    type=click.IntRange(LEAST_BUDGET),
    metavar="N",
    help=f"Characters of a conversation that a judge is sent. The default is {DEFAULT_BUDGET:,}.",
)
@column_option
@where_option
@common.concurrency_option
@common.output_option("Write the rows to this file, with their scores attached.")
@common.headless_option
@common.grader_option
@common.project_option
@common.database_option
def score_command(
    source: str | None,
    judges: tuple[str, ...],
    budget: int | None,
    columns: tuple[str, ...],
    where: str | None,
    concurrency: int | None,
    output: Path | None,
    headless: bool,
) -> int:
    """Score conversations from 1 to 10 for complexity, quality and reasoning.

    FILE is any file or folder that `import` reads. A SESSION gets only the scorecards that it
    lacks, from its earlier scorers if -j names none. --where chooses what is scored, and its
    terms on scores, such as quality>=7, then choose what -o writes.
    """
    project = common.project()
    if output:
        project.require_replaceable(output, "scored rows")
    if source and _names_a_file(source):
        if output and Path(source).resolve() == output.resolve():  # skipped rows would be lost
            raise UserError(f"{output} is the file that was scored. Name another.")
        settings = Settings(scorers=judges, budget=budget, concurrency=concurrency)
        session = project.start.scoring(Path(source), settings, columns, common.say)
    elif columns:
        raise UserError("--column says how to read a file, and a session has been read already.")
    else:
        session = project.session(source)
    job = session.scorecards.job(judges, budget, concurrency, where)
    code = run_job(session, job, headless=headless, report=lambda s: s.scorecards.overview())
    if output:
        chosen = None if where is None else session.search.where(where).ids
        session.scorecards.export_rows(output, chosen)
    return common.EXIT_ERRORS_LEFT if session.scorecards.skipped_rows() else code


def _names_a_file(source: str) -> bool:
    """A session's id has only letters and digits, so anything else was meant as a path."""
    return not source.isalnum() or os.path.exists(source)  # noqa: PTH110 (no raise)
