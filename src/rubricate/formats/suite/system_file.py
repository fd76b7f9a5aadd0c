"""Reading a system prompt from a file."""

from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.files import open_file, read_text

MAX_CHARACTERS = 4_000_000


def read_system_file(path: Path) -> str:
    """Read the file's text as it is. A blank file stands for no system prompt."""
    try:
        is_file, exists = path.is_file(), path.exists()
    except OSError as error:
        raise UserError(f"{path}: cannot be read: {error.strerror}.") from None
    if not is_file:
        raise UserError(f"{path}: {'is not a file' if exists else 'there is no such file'}.")
    with open_file(path) as file:
        text = read_text(file, str(path), MAX_CHARACTERS)
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{path}: is over the limit of {MAX_CHARACTERS:,} characters.")
    return text if text.strip() else ""


def beside_suite(
    written: str, suite: Path, remedy: str = "Move it, or give it to `run --system`."
) -> Path:
    """A suite from a stranger must not be able to send a private file to a model."""
    folder = suite.absolute().parent
    try:
        root, real = folder.resolve(), (folder / written).resolve()
    except (OSError, RuntimeError, ValueError):
        raise UserError(f"'{written}' is not a path that can be read.") from None
    if not real.is_relative_to(root):
        problem = "is outside the suite's folder"
    elif any(part.startswith(".") for part in real.relative_to(root).parts):
        problem = "is a hidden file, which a suite can't read"
    else:
        return folder / written
    raise UserError(f"'{written}' {problem}. {remedy}")
