"""Stores a review of a repository's changes or a patch file, and loads one."""

import re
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
from rubricate.review.coverage import LINK, UNCHANGED, unreviewable, why_binary
from rubricate.review.diff import MAX_CHARACTERS, FileDiff, parse_diff
from rubricate.review.findings import Review
from rubricate.runs.start import model_names, store_session
from rubricate.runs.workspace import Workspace
from rubricate.store import results, sessions
from rubricate.store.connection import Connection

DIFF_BYTES = 4 * MAX_CHARACTERS
MAX_NEW_FILES = 1000
MAX_NEW_FILE_BYTES = 1_000_000
_BUDGET = 24_000
_LOCAL_BUDGET = 8_000


def code_of(target: ReviewTarget, diff: Sequence[FileDiff] = ()) -> Code:
    root = Path(target.root) if target.root else None
    return Code(partial(git.read_file, root, target.revision), diff, target.root)


def budget_for(engines: Sequence[Model]) -> int:
    """Choose the characters of code in a request, so that the smallest context holds a reply."""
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


def with_new_files(root: Path, change: git.GitChange) -> tuple[str, list[str]]:
    """Add the untracked files to a diff without touching the index, and list those skipped."""
    if len(change.untracked) > MAX_NEW_FILES:
        raise UserError(
            f"There are {len(change.untracked):,} new files, and a review takes {MAX_NEW_FILES:,}. "
            "List those that are not your code in .gitignore, or stage a part and give --staged."
        )
    diffs, skipped = [change.diff], []
    for path in change.untracked:
        content = _new_content(root, path)
        if isinstance(content, bytes):
            diffs.append(_addition(path, content.decode(errors="replace")))
        else:
            skipped.append(path + content)
    return "".join(diffs), skipped


def _new_content(root: Path, path: str) -> bytes | str:
    """Give a new file's bytes, or the reason to skip it. A link is never followed."""
    file = root / path
    try:
        if file.is_symlink():
            return LINK
        if file.is_dir():
            return " (another repository)"
        with file.open("rb") as opened:
            content = opened.read(MAX_NEW_FILE_BYTES + 1)
    except OSError:
        return " (can't be opened)"
    if b"\0" in content[: git.SNIFFED]:
        return why_binary(path)
    if len(content) > MAX_NEW_FILE_BYTES:
        return f" (over {MAX_NEW_FILE_BYTES:,} bytes)"
    return content or UNCHANGED


def _addition(path: str, text: str) -> str:
    """Write the diff that adds a file. Octal escapes, as in git, keep any name on one line."""
    name = re.sub(r'[\x00-\x20"\\]', lambda mark: f"\\{ord(mark[0]):03o}", path)
    old, new = (f"{side}/{path}" if name == path else f'"{side}/{name}"' for side in "ab")
    lines = text.removesuffix("\n").split("\n")
    header = f"diff --git {old} {new}\nnew file mode 100644\n--- /dev/null\n+++ {new}\n"
    return f"{header}@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


def load_review(db: Connection, session: SessionInfo) -> Review:
    """The session is read again, since a recheck changes its list of unread files."""
    return Review(sessions.get(db, session.id) or session, list(results.each(db, session.id)))
