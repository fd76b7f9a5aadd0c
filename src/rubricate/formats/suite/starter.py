"""What `rubricate init` writes: a small suite, or the skill for coding agents."""

from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.templates import FOLDER

SUITE_NAME, SYSTEM_NAME = "suite.yaml", "system.md"


def write_skill(folder: Path) -> list[Path]:
    """Write it where each agent looks for a project's skills. An edited copy is never replaced."""
    text = (FOLDER / "skill.md").read_bytes()
    paths = [folder / home / "skills/rubricate/SKILL.md" for home in (".claude", ".agents")]
    try:
        if taken := next((p for p in paths if p.exists() and p.read_bytes() != text), None):
            raise UserError(f"{taken} is taken, and was left as it is. Remove it, and try again.")
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
    except OSError as error:
        raise UserError(f"Can't write {error.filename or folder}: {error.strerror}.") from None
    return paths


def write_starter(place: Path) -> list[Path]:
    """Write the files and list them, the suite first. An existing system prompt is kept and used.

    A place with no ending is a folder.
    """
    try:
        suite = place / SUITE_NAME if place.is_dir() or not place.suffix else place
        system = suite.with_name(SYSTEM_NAME)
        if suite.exists() or suite == system:
            raise UserError(f"{suite} is taken, and was left as it is. Name another file.")
        suite.parent.mkdir(parents=True, exist_ok=True)
        wanted = {suite: "starter-suite.yaml"}
        if not system.exists():
            wanted[system] = "starter-system.md"
        for path, name in wanted.items():
            with path.open("xb") as file:
                file.write((FOLDER / name).read_bytes())
    except OSError as error:
        raise UserError(f"Can't write {error.filename or place}: {error.strerror}.") from None
    return list(wanted)
