"""The command that lists the projects, and shows one's trends."""

from pathlib import Path

import click

from rubricate.cli import common
from rubricate.core.errors import UserError
from rubricate.core.sessions import project_name
from rubricate.project.project import Project
from rubricate.render.blocks import Table
from rubricate.trends import report
from rubricate.trends.trend import Trends


@click.command("project")
@click.argument("name", required=False)
@click.option("--by", metavar="COLUMN", help="A point for each value of a column, or each week.")
@click.option("--add", "added", multiple=True, metavar="SESSION", help="Bring this session in.")
@click.option(
    "--fail-if-worse",
    is_flag=True,
    help="Exit 1 if any criterion is worse than at the point before, or nothing can be compared.",
)
@common.output_option("Write an HTML report.")
@common.json_option
@common.headless_option
@common.grader_option
@common.database_option
def project_command(
    name: str | None,
    by: str | None,
    added: tuple[str, ...],
    fail_if_worse: bool,
    output: Path | None,
    as_json: bool,
    headless: bool,
) -> int:
    """Show each failure's rate over a project's sessions. With no NAME, list the projects."""
    project = common.project()
    if name is None and not (by or added or fail_if_worse or output):
        _list_projects(project, as_json=as_json)
        return 0
    if (name := project.name if name is None else project_name(name)) is None:
        raise UserError("Name the project. `rubricate project` lists them.")
    if not all(each.strip() for each in added):
        raise UserError("--add needs a session's id.")
    for session in [project.session(each) for each in added]:
        project.memory.add(session.info, name)
        common.say(f"{session.title} is in the project {name}.")
    trends = project.trends.of_project(name, by)
    if output:
        project.trends.export(trends, output)
    if as_json:
        common.show_json(report.as_json(trends))
    elif common.has_terminal() and not (headless or added or fail_if_worse or output):
        project.name = trends.name
        common.show_app(project, lambda app: app.open_trends(by))
    elif not output:
        common.show_blocks(report.report(trends))
    return _gate(trends) if fail_if_worse else 0


def _list_projects(project: Project, *, as_json: bool) -> None:
    listed = {name: project.trends.sessions(name) for name in project.trends.names()}
    if as_json:
        rows = [{"name": name, "sessions": [s.id for s in own]} for name, own in listed.items()]
        common.show_json(rows)
    elif listed:
        cells = [[n, f"{len(own):,}", own[-1].title if own else ""] for n, own in listed.items()]
        common.show_blocks([Table(["Project", "Sessions", "Latest"], cells)])
    else:
        common.say("There is no project yet. `import` or `run` with --project NAME starts one.")


def _gate(trends: Trends) -> int:
    if reasons := report.gate(trends):
        common.say("\n".join([*reasons, f"{trends.name} does not pass --fail-if-worse."]))
        return common.EXIT_ERRORS_LEFT
    common.say(report.passed_gate(trends))
    return 0
