"""Finds where the fix for a miss belongs, and what that place says now."""

from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.providers import PROVIDERS
from rubricate.formats.suite.system_file import beside_suite, read_system_file
from rubricate.grading.finding import MissedCriterion, Place, Target
from rubricate.host.config import Config
from rubricate.host.files import bundled

_PROSE = ("", ".md", ".markdown", ".txt", ".text", ".prompt")


def find_target(config: Config, miss: MissedCriterion) -> Target:
    setup, folder = miss.setup, _folder(miss)
    if miss.fix_target:
        path = folder / miss.fix_target
        name = str(path.relative_to(folder) if path.is_relative_to(folder) else path)
        place = Place.SYSTEM_FILE if path == system_file(config, miss) else Place.FILE
        try:
            text = _read(miss, path)
        except UserError:  # the prompt still names it
            text = None
        return Target(place, name, str(folder), text)
    if setup.model is None:
        return Target(Place.UNKNOWN)
    if setup.system and setup.suite_file and not folder.is_relative_to(bundled("suites")):
        return Target(Place.SUITE, Path(setup.suite_file).name, str(folder))
    return Target(Place.APP) if is_app(config, setup.model) else Target(Place.NEW_FILE, "system.md")


def system_file(config: Config, miss: MissedCriterion) -> Path | None:
    """Find the file that holds the system prompt.

    A suite may name it only as its `fix_target`. That is taken for the system prompt if it is
    prose, unless an app that was sent none may be reading the file itself.
    """
    setup = miss.setup
    if setup.system_file and not setup.from_file:
        return Path(setup.system_file)
    if not miss.fix_target or (path := _folder(miss) / miss.fix_target).is_dir():
        return None
    reads_its_own = setup.model and not setup.system and is_app(config, setup.model)
    return path if path.suffix.lower() in _PROSE and not reads_its_own else None


def system_now(config: Config, miss: MissedCriterion) -> tuple[Path, str] | None:
    """Give the system prompt's file and its text. Raise if the suite or the target is missing."""
    if (suite := miss.setup.suite_file) and not Path(suite).is_file():
        raise UserError(f"The suite {suite} is missing. Put it back, and try again.")
    if miss.fix_target and not (target := _folder(miss) / miss.fix_target).exists():
        raise UserError(f"The fix target {target} is missing. Put it back, and try again.")
    path = system_file(config, miss)
    return (path, _read(miss, path)) if path else None


def changed_system(config: Config, miss: MissedCriterion) -> tuple[Path, str] | None:
    """Give the target and its text, if it holds the system prompt and is not what was sent."""
    target = find_target(config, miss)
    if target.place is not Place.SYSTEM_FILE or target.text is None or not target.name:
        return None
    same = target.text.strip() == (miss.setup.system or "").strip()
    return None if same else (Path(target.name), target.text)


def is_app(config: Config, model: str) -> bool:
    """Say whether it is the user's own program or service, whose code can hold the fix."""
    try:
        return PROVIDERS[config.model(model).provider].protocol in ("command", "app")
    except UserError:  # an alias that this config lacks
        return False


def _folder(miss: MissedCriterion) -> Path:
    return Path(miss.setup.suite_file or "suite").parent


def _read(miss: MissedCriterion, path: Path) -> str:
    """A file that only a suite names is read if that suite's `system_file` could be."""
    if str(path) != miss.setup.system_file:
        beside_suite(str(path), Path(miss.setup.suite_file or "suite"))
    return read_system_file(path)
