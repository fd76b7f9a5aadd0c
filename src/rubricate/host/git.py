"""Reading a repository. Nothing here changes one, or runs a program that its config names."""

import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.findings import Grounding
from rubricate.core.readonly import readonly
from rubricate.core.text import one_line

INDEX = ":"
_MAX_FILE_BYTES = 20_000_000
SNIFFED = 8000
"""Git calls a file binary if this many bytes at its start hold a NUL."""
_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-color", "--no-relative")
_DIFF = (
    *("diff", *_PLAIN, "--find-renames", "--unified=3", "--src-prefix=a/", "--dst-prefix=b/"),
    *("--submodule=short", "--ignore-submodules=none"),
)


class GitFailed(UserError):
    pass


@readonly
class GitChange:
    diff: str
    title: str
    revision: str | None = None
    """What holds the new side: a commit, INDEX, or None for the working tree."""
    base: str | None = None
    """The commit or tree that later work on this change will differ from."""
    untracked: tuple[str, ...] = ()
    """New files that git does not ignore. They are not in `diff`."""


def _git(folder: Path, *arguments: str, limit: int = _MAX_FILE_BYTES) -> str:
    """Run git and give its output, or only the first `limit` bytes and one more."""
    settings = ("-c", "core.quotePath=false", "-c", "core.fsmonitor=false")
    command = ["git", "--no-optional-locks", *settings, *arguments]
    pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
    try:
        with subprocess.Popen(
            command, cwd=folder, stdin=nothing, stdout=pipe, stderr=nothing
        ) as git:
            assert git.stdout
            output = git.stdout.read(limit + 1)
            if len(output) > limit:
                git.kill()
            elif git.wait():
                raise GitFailed(f"`git {one_line(' '.join(arguments))}` failed in {folder}.")
    except (OSError, ValueError) as error:
        raise GitFailed(f"Can't run git in {folder}: {error}.") from error
    return output.decode(errors="replace")


def find_root(folder: Path) -> Path | None:
    try:
        return Path(_git(folder, "rev-parse", "--show-toplevel").rstrip("\r\n"))
    except GitFailed:
        return None


def _resolve(root: Path, revision: str, kind: str = "commit") -> str | None:
    try:
        return _git(
            root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{{kind}}}"
        ).strip()
    except GitFailed:
        return None


def head(root: Path) -> str:
    """Before the first commit there is no HEAD, so everything is new against the empty tree."""
    return _resolve(root, "HEAD") or _git(root, "hash-object", "-ttree", "--stdin").strip()


def change(root: Path, revisions: str | None, *, staged: bool, limit: int) -> GitChange:
    """Give what `git diff` shows for these revisions, or with none, all that is uncommitted."""
    branch = _git(root, "branch", "--show-current").strip() or "detached HEAD"
    dots = "..." if "..." in (revisions or "") else ".."
    names = [name or "HEAD" for name in revisions.split(dots, 1)] if revisions else []
    commits = []
    for name in names:
        if (commit := _resolve(root, name)) is None:
            raise UserError(f"'{name}' is not a revision of {root}.")
        commits.append(commit)
    base = commits[-1] if commits else head(root)
    if len(commits) == 2:
        diff = _diff(root, [dots.join(commits)], base, limit)
        return GitChange(diff, f"{branch}, {revisions}", base, base)
    if staged:
        diff = _diff(root, ["--cached", base], INDEX, limit)
        return GitChange(diff, f"{branch}, staged changes", INDEX, base)
    title = f"{branch}, since {revisions}" if revisions else f"{branch}, working tree"
    return replace(since(root, base, limit), title=title)


def since(root: Path, base: str | None, limit: int) -> GitChange:
    """Say how the working tree differs from `base`, or from HEAD where that is not known here."""
    known = base if base and _resolve(root, base, "tree") else head(root)
    untracked = _git(root, "ls-files", "--others", "--exclude-standard", "-z").split("\0")[:-1]
    diff = _diff(root, ["--end-of-options", known], None, limit)
    return GitChange(diff, "working tree", None, known, tuple(untracked))


def _diff(root: Path, sides: Sequence[str], revision: str | None, limit: int) -> str:
    """Give the diff, with the lines of any text file that `.gitattributes` calls binary."""
    counts = _git(root, "diff", "--numstat", "-z", "--no-renames", *_PLAIN, *sides, "--")
    binaries = (row[4:] for row in counts.split("\0") if row.startswith("-\t-\t"))
    hidden = [path for path in binaries if _is_text(read_file(root, revision, path))]
    others = (f":(literal,exclude){path}" for path in hidden)
    diff = _git(root, *_DIFF, *sides, "--", *others, limit=limit)
    if hidden:
        paths = (f":(literal){path}" for path in hidden)
        diff += _git(root, *_DIFF, "--text", *sides, "--", *paths, limit=limit)
    return diff


def _is_text(read: str | Grounding) -> bool:
    return not isinstance(read, Grounding) and {"\0", "\ufffd"}.isdisjoint(read[:SNIFFED])


def read_file(root: Path | None, revision: str | None, path: str) -> str | Grounding:
    """Read a file's text. Nothing outside the repository is opened, by link or otherwise."""
    if root is None:
        return Grounding.NO_FILE
    try:
        if revision:
            where = f":0:{path}" if revision == INDEX else f"{revision}:{path}"
            return _git(root, "cat-file", "blob", "--end-of-options", where)
        file, top = (root / path).resolve(), root.resolve()
        if not file.is_relative_to(top) or ".git" in file.relative_to(top).parts:
            return Grounding.OUTSIDE
        if not file.is_file():
            return Grounding.NO_FILE
        with file.open("rb") as opened:
            return opened.read(_MAX_FILE_BYTES).decode(errors="replace")
    except (GitFailed, OSError, ValueError, RuntimeError):
        return Grounding.NO_FILE
