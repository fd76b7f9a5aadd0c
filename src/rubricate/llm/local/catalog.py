"""The models on offer, and what a `local:` name refers to."""

import re
from dataclasses import dataclass
from pathlib import Path

from rubricate.core.errors import near_miss
from rubricate.core.files import typed_path
from rubricate.core.model_options import split_options
from rubricate.llm.failures import CallFailed

_REPOSITORY = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::(\w[\w.-]*))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class BuiltInModel:
    name: str
    size: str
    note: str
    too_small_to_judge: bool
    repository: str
    quant: str | None = None


CHOICES = (
    BuiltInModel(
        "local:qwen3-4b", "2.5 GB", "the largest; untested", False, "Qwen/Qwen3-4B-GGUF", "Q4_K_M"
    ),
    BuiltInModel(
        "local:qwen2.5-1.5b",
        "1.1 GB",
        "faster; untested",
        True,
        "Qwen/Qwen2.5-1.5B-Instruct-GGUF",
        "Q4_K_M",
    ),
    BuiltInModel(
        "local:smollm2",
        "270 MB",
        "a quick trial, too small to trust as a judge",
        True,
        "HuggingFaceTB/SmolLM2-135M-Instruct",
    ),
)

_BETTER_QUICK = ("local:huggingfacetb/smollm2-1.7b-instruct",)
"""Measured to agree with people more as quick judges than in full. See docs/judges.md."""


@dataclass(frozen=True, slots=True)
class ModelFile:
    """A GGUF file and, unless it is the user's own, where to get it."""

    path: Path
    repository: str | None = None
    quant: str | None = None


def find_choice(name: str) -> BuiltInModel | None:
    base, _ = split_options(name)
    return next((choice for choice in CHOICES if choice.name == base), None)


def judges_better_quickly(name: str) -> bool:
    return name.lower() in _BETTER_QUICK


def next_choice(name: str) -> BuiltInModel | None:
    """The next smaller model on the list."""
    choice = find_choice(name)
    return next(iter(CHOICES[CHOICES.index(choice) + 1 :]), None) if choice else None


def is_downloaded(name: str, models_dir: Path) -> bool:
    try:
        return locate(split_options(name)[0], models_dir).path.is_file()
    except (CallFailed, OSError):
        return False


def locate(name: str, models_dir: Path) -> ModelFile:
    reference = name.removeprefix("local:")
    if choice := find_choice(f"local:{reference}"):
        return _downloadable(choice.repository, choice.quant, models_dir)
    if reference.endswith(".gguf"):
        return ModelFile(typed_path(reference).absolute())
    if found := _REPOSITORY.fullmatch(reference):
        return _downloadable(found[1], found[2], models_dir)
    names = [choice.name for choice in CHOICES]
    raise CallFailed(
        f"'{name}' is not a built-in model. Use {', '.join(names)}, local:OWNER/REPOSITORY or "
        f"local:FILE.gguf.{near_miss(name, names)}",
        lasting=True,
    )


def _downloadable(repository: str, quant: str | None, models_dir: Path) -> ModelFile:
    stem = "--".join(filter(None, (*repository.split("/"), quant))).lower()
    return ModelFile(models_dir.absolute() / f"{stem}.gguf", repository, quant)
