"""The small suite that `rubricate init` writes."""

from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.templates import FOLDER

SUITE_NAME, SYSTEM_NAME = "suite.yaml", "system.md"


def write_starter(place: Path) -> list[Path]:
    """The files written, the suite first. A system prompt that is there already is kept and used.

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
