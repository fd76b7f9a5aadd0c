"""The models on offer, and what a `local:` name refers to."""

import re
from pathlib import Path

from rubricate.core.errors import near_miss
from rubricate.core.files import typed_path
from rubricate.core.model_options import split_options
from rubricate.core.readonly import readonly
from rubricate.llm.failures import CallFailed

_REPOSITORY = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::(\w[\w.-]*))?", re.ASCII)


@readonly
class BuiltInModel:
    name: str
    megabytes: int
    note: str
    repositories: tuple[str, ...]
    """Each is tried only if the one before it is refused."""
    quant: str | None = None
    kappa: float | None = None
    """Its agreement with people as a quick judge, from `benchmarks/built_in.py`."""
    judges_quickly: bool = False
    """It judges quickly unless told otherwise, with the short prompt that it was measured on."""

    @property
    def size(self) -> str:
        return f"{self.megabytes} MB" if self.megabytes < 1000 else f"{self.megabytes / 1000} GB"

    @property
    def agreement(self) -> str:
        return "not measured" if self.kappa is None else f"κ {self.kappa:.2f}"


CHOICES = (
    BuiltInModel(
        "local:smollm3",
        1900,
        "recommended",
        ("ggml-org/SmolLM3-3B-GGUF", "HuggingFaceTB/SmolLM3-3B"),
        "Q4_K_M",
        kappa=0.70,
        judges_quickly=True,
    ),
    BuiltInModel("local:qwen3-4b", 2500, "the largest", ("Qwen/Qwen3-4B-GGUF",), "Q4_K_M"),
    BuiltInModel(
        "local:qwen2.5-1.5b", 1100, "faster", ("Qwen/Qwen2.5-1.5B-Instruct-GGUF",), "Q4_K_M"
    ),
    BuiltInModel(
        "local:smollm2", 270, "only for a trial", ("HuggingFaceTB/SmolLM2-135M-Instruct",), kappa=0
    ),
)


@readonly
class ModelFile:
    """A GGUF file and, unless it is the user's own, where to get it."""

    path: Path
    repositories: tuple[str, ...] = ()
    quant: str | None = None


def find_choice(name: str) -> BuiltInModel | None:
    base, _ = split_options(name)
    return next((choice for choice in CHOICES if choice.name == base), None)


def judges_quickly(name: str) -> bool:
    """A model that is told to think can't, since its first token would be no verdict."""
    choice, options = find_choice(name), split_options(name.lower())[1]
    thinks = any(each.startswith("reasoning=") and each != "reasoning=off" for each in options)
    return choice is not None and choice.judges_quickly and not thinks


def next_choice(name: str) -> BuiltInModel | None:
    """Give the next smaller model on the list."""
    if (choice := find_choice(name)) is None:
        return None
    return next((other for other in CHOICES if other.megabytes < choice.megabytes), None)


def is_downloaded(name: str, models_dir: Path) -> bool:
    try:
        return locate(split_options(name)[0], models_dir).path.is_file()
    except (CallFailed, OSError):
        return False


def locate(name: str, models_dir: Path) -> ModelFile:
    reference = name.removeprefix("local:")
    if choice := find_choice(f"local:{reference}"):
        return _downloadable(choice.repositories, choice.quant, models_dir)
    if reference.endswith(".gguf"):
        return ModelFile(typed_path(reference).absolute())
    if found := _REPOSITORY.fullmatch(reference):
        return _downloadable((found[1],), found[2], models_dir)
    names = [choice.name for choice in CHOICES]
    raise CallFailed(
        f"'{name}' is not a built-in model. Use {', '.join(names)}, local:OWNER/REPOSITORY or "
        f"local:FILE.gguf.{near_miss(name, names)}",
        lasting=True,
    )


def _downloadable(repositories: tuple[str, ...], quant: str | None, models_dir: Path) -> ModelFile:
    stem = "--".join(filter(None, (*repositories[0].split("/"), quant))).lower()
    return ModelFile(models_dir.absolute() / f"{stem}.gguf", repositories, quant)
