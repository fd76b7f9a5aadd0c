"""Getting one GGUF file out of a Hugging Face repository."""

import io
import json
import re
import shutil
from collections.abc import Callable, Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import hf_hub_download, list_repo_files
from huggingface_hub.errors import HfHubHTTPError
from tqdm import tqdm  # type: ignore[import-untyped]

from rubricate.llm.local.convert import SETTINGS_FILES, TEMPLATE_FILE, convert, quants_for

_PREFERRED_QUANTS = ("Q4_K_M", "Q8_0")
_NOT_A_WHOLE_MODEL = re.compile(r"mmproj|-\d{5}-of-\d{5}")
_WEIGHTS = re.compile(r"model(-\d{5}-of-\d{5})?\.safetensors")
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)


class DownloadFailed(Exception):
    """Why the model could not be had."""


def download(
    repositories: Sequence[str], quant: str | None, target: Path, report: Callable[..., None]
) -> None:
    """Fetch from the first repository that is not refused. `target` appears whole or not at all.

    `report` gets `done` and `total` in bytes, or a `notice`, or nothing as a sign of life.
    """
    staging = target.with_suffix(".partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if target.is_file():  # another run fetched it while this one waited
                return
            shutil.rmtree(staging, ignore_errors=True)
            try:
                _fetch_first(repositories, quant, staging, report).replace(target)
            finally:
                shutil.rmtree(staging, ignore_errors=True)
    except Exception as error:  # the hub's client lets several libraries' errors through
        raise DownloadFailed(str(error) or type(error).__name__) from error


def choose_file(files: Sequence[str], quant: str | None) -> str:
    whole = sorted(name for name in files if not _NOT_A_WHOLE_MODEL.search(name))
    for wanted in (quant,) if quant else _PREFERRED_QUANTS:
        for name in whole:
            if re.search(rf"(^|[-._/]){re.escape(wanted)}\.gguf$", name, re.IGNORECASE):
                return name
    if len(whole) == 1 and not quant:
        return whole[0]
    if not whole:
        raise DownloadFailed("its GGUF is in several parts. Download them, and name the first")
    endings = dict.fromkeys(re.split(r"[-./]", name)[-2] for name in whole)
    raise DownloadFailed(f"end its name with one of :{', :'.join(endings)}")


def _fetch_first(
    repositories: Sequence[str], quant: str | None, folder: Path, report: Callable[..., None]
) -> Path:
    repository, *others = repositories
    try:
        return _fetch(repository, quant, folder, report)
    except HfHubHTTPError as error:
        status = error.response.status_code
        problem = f"Hugging Face answered {status} for {repository}"
        # A passing fault is no reason to fetch weights that are three times the size.
        if not others or status not in _REFUSALS:
            raise DownloadFailed(problem) from error
    report(notice=f"comes as a larger download from {others[0]}, since {problem}")
    return _fetch_first(others, quant, folder, report)


def _fetch(repository: str, quant: str | None, folder: Path, report: Callable[..., None]) -> Path:
    def get(name: str, progress: Callable[..., None] = lambda **news: None) -> Path:
        path = hf_hub_download(repository, name, local_dir=folder, tqdm_class=_bar(progress))
        return Path(path)

    files = list_repo_files(repository)
    if ggufs := [name for name in files if name.endswith(".gguf")]:
        return get(choose_file(ggufs, quant), report)
    weights = list(filter(_WEIGHTS.fullmatch, files))
    has_parts = weights and set(SETTINGS_FILES) <= set(files)
    if not (has_parts and (quants := quants_for(json.loads(get("config.json").read_bytes())))):
        raise DownloadFailed(f"{repository} has no GGUF file. Name a repository that has")
    wanted = quant.upper() if quant else quants[0]
    if wanted not in quants:
        raise DownloadFailed(f"{repository} converts only to :{', :'.join(quants)}")
    for name in {*SETTINGS_FILES, TEMPLATE_FILE}.intersection(files):
        get(name)
    for name in weights:
        get(name, report)
    report(notice=f"is being converted to {wanted}, once. A large model takes a few minutes")
    return convert(folder, wanted, report)


def _bar(report: Callable[..., None]) -> Any:
    class ReportingBar(tqdm):  # type: ignore[misc]
        """A progress bar that reports wherever it would have drawn."""

        def __init__(self, **options: Any) -> None:
            total, initial = options.get("total"), options.get("initial", 0)
            super().__init__(total=total, initial=initial, file=io.StringIO(), disable=False)

        def display(self, *arguments: object, **options: object) -> None:
            report(done=int(self.n), total=self.total)

        def update_transfer(self, *arguments: object, **options: object) -> None:
            """Without this the hub opens a second bar, and two counts would take turns."""

        set_transfer_postfix_str = update_transfer

    return ReportingBar
