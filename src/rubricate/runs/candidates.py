"""Says who answers a suite: each model, with each system prompt that is being tried."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from rubricate.core.candidates import Candidate
from rubricate.core.readonly import readonly
from rubricate.core.suite import Suite


@readonly
class SystemFile:
    path: Path
    """It is absolute."""
    text: str


def candidates_for(
    suite: Suite, models: Sequence[str], systems: Sequence[SystemFile] = ()
) -> list[Candidate]:
    """With `systems`, each file is a candidate on each model, in place of the suite's prompt.

    So is each of the suite's rival prompts.
    """
    if systems:
        labels = _labels([system.path for system in systems])
        candidates = [
            Candidate(f"{labels[system.path]} on {model}", model, system.text, str(system.path))
            for model in models
            for system in dict.fromkeys(systems)
        ]
    else:
        candidates = [under_suite(Candidate.of(model), suite) for model in models]
    rivals: list[str | None] = [*(suite.tests[0].rivals or ())] if suite.tests else []
    return [under_prompt(each, rival) for each in candidates for rival in rivals or [None]]


def under_suite(candidate: Candidate, suite: Suite) -> Candidate:
    system, file = suite.system, suite.system_file
    return replace(candidate, system=system, system_file=file, from_suite=system is not None)


def under_prompt(candidate: Candidate, rival: str | None) -> Candidate:
    if rival is None:
        return candidate
    joint = " with " if _names_model(candidate) else " on "
    return replace(candidate, name=f"{rival}{joint}{candidate.name}", rival=rival)


def like(others: Iterable[Candidate], model: str) -> list[Candidate]:
    """A model that joins a session gets each system prompt that the others have."""
    joining = {}
    for other in others:
        name = other.name.removesuffix(other.model) + model if _names_model(other) else model
        joining[name] = replace(other, name=name, model=model)
    return list(joining.values()) or [Candidate.of(model)]


def _names_model(candidate: Candidate) -> bool:
    return candidate.name.endswith(f" on {candidate.model}")


def _labels(paths: Sequence[Path]) -> dict[Path, str]:
    """Give each file's name, with as many of its folders as it takes to tell it from the others."""
    labels: dict[Path, str] = {}
    for depth in range(1, max(len(path.parts) for path in paths) + 1):
        tails = {path: Path(*path.parts[-depth:]).as_posix() for path in paths}
        shared = Counter(tails.values())
        labels = {path: tail for path, tail in tails.items() if shared[tail] == 1} | labels
    return labels
