"""Stores a review of a repository's changes or a patch file, and loads one."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.files import open_file, read_text
from rubricate.core.models import Model
from rubricate.core.sessions import Kind, ReviewTarget, SessionInfo, Settings
from rubricate.core.suite import Test, Turn
from rubricate.core.text import one_line
from rubricate.host import git
from rubricate.host.files import standard_input
from rubricate.review.code import Code, split
from rubricate.review.coverage import unreviewable
from rubricate.review.diff import MAX_CHARACTERS, FileDiff, parse_diff
from rubricate.review.findings import Review
from rubricate.review.new_files import with_new_files
from rubricate.runs.start import model_names, store_session
from rubricate.runs.workspace import Workspace
from rubricate.store import results, sessions
from rubricate.store.connection import Connection

DIFF_BYTES = 4 * MAX_CHARACTERS
_BUDGET = 24_000
_LOCAL_BUDGET = 8_000


def code_of(target: ReviewTarget, diff: Sequence[FileDiff] = ()) -> Code:
    root = Path(target.root) if target.root else None
    return Code(partial(git.read_file, root, target.revision), diff, target.root)


def budget_for(engines: Sequence[Model]) -> int:
    """Characters of code in one request, leaving room in the smallest context for the reply."""
    return min(
        model.context or (_LOCAL_BUDGET if model.provider in ("local", "ollama") else _BUDGET)
        for model in engines
    )


def start_review(
    workspace: Workspace,
    engines: Sequence[str],
    *,
    revisions: str | None = None,
    patch: Path | None = None,
    staged: bool = False,
    audit_only: bool = False,
    title: str | None = None,
    concurrency: int | None = None,
) -> SessionInfo:
    names = model_names(workspace, engines)
    root = git.find_root(Path.cwd())
    change = _patch(patch, root) if patch else _change(root, revisions, staged)
    text, skipped = with_new_files(root, change) if root else (change.diff, [])
    diff = parse_diff(text, str(patch) if patch else "The diff") if text or patch else []
    skipped += unreviewable(diff)
    target = ReviewTarget(
        root=str(root) if root else None,
        revision=change.revision,
        base=change.base,
        audit_only=audit_only,
        skipped=tuple(skipped),
    )
    parts = split(diff, code_of(target, diff), budget_for([*map(workspace.config.model, names)]))
    if not parts:
        raise UserError(f"The diff has no text to review: {one_line(', '.join(skipped))}.")
    tests = [
        Test(f"part-{number}", (Turn(part.text),), name=one_line(", ".join(part.paths)))
        for number, part in enumerate(parts, 1)
    ]
    settings = Settings(models=names, review=target, concurrency=concurrency)
    session = SessionInfo(kind=Kind.REVIEW, title=title or change.title, settings=settings)
    return store_session(workspace, session, tests, text)


def _patch(path: Path, root: Path | None) -> git.GitChange:
    piped = str(path) == "-"
    name = "standard input" if piped else path.name
    with standard_input() if piped else open_file(path) as file:
        # A patch has its files' own bytes, in any encoding, as git's output does.
        text = read_text(file, name, MAX_CHARACTERS, errors="replace")
    return git.GitChange(text, name, base=git.head(root) if root else None)


def _change(root: Path | None, revisions: str | None, staged: bool) -> git.GitChange:
    if root is None:
        raise UserError(f"{Path.cwd()} is not in a git repository. Go to one, or give --diff FILE.")
    change = git.change(root, revisions, staged=staged, limit=DIFF_BYTES)
    if not (change.diff or change.untracked):
        raise UserError(f"The diff is empty ({change.title}): there is nothing to review.")
    return change


def load_review(db: Connection, session: SessionInfo) -> Review:
    """The session is read again, since a recheck changes its list of unread files."""
    return Review(sessions.get(db, session.id) or session, list(results.each(db, session.id)))
