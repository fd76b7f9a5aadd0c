"""The child that fetches a model and serves it. It reports in lines of JSON.

A download is here too, so that quitting the app ends it at once.
"""

import json
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rubricate.core.text import one_line
from rubricate.llm.child import read_orders, when_parent_ends

_MOST_THREADS = 8


def main() -> None:
    orders = read_orders()
    when_parent_ends(lambda: os._exit(0))
    report = _claim_standard_output()
    path = Path(orders["path"])
    if not path.is_file():
        if not orders["repositories"]:
            return report(problem="is not a file")
        from rubricate.llm.local.download import DownloadFailed, download

        try:
            download(orders["repositories"], orders["quant"], path, report)
        except DownloadFailed as error:
            return report(problem=f"could not be fetched: {one_line(str(error))}")
    try:
        server = _serve(path, orders["context"], orders["key"], thinking=orders["thinking"])
    except RuntimeError:
        return report(problem=f"could not be loaded: {path} is damaged, unsupported or too large")
    report(address=server.listening_address)
    threading.Event().wait()
    return None


def _claim_standard_output() -> Callable[..., None]:
    """Keep the pipe for reports, since llama.cpp prints from C."""
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return lambda **news: print(json.dumps(news), file=pipe, flush=True)


def _serve(path: Path, context: int, key: str, *, thinking: bool) -> Any:
    import xllamacpp

    settings = xllamacpp.CommonParams()
    settings.model.path = str(path)
    settings.model_alias = {path.stem}
    settings.hostnames = ["127.0.0.1"]
    settings.port = 0
    settings.api_keys = [key]  # any web page may call this server, since its CORS is open
    settings.ui = False
    settings.n_ctx = context
    settings.cache_ram_mib = 512
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = _thread_count()
    if not thinking:
        settings.default_template_kwargs = {"enable_thinking": "false"}
    return xllamacpp.Server(settings)


def _thread_count() -> int:
    """Take half the processors: threads move in step, so one that lacks a core holds up all."""
    affinity = getattr(os, "sched_getaffinity", None)
    processors = len(affinity(0)) if affinity else os.cpu_count() or 1
    return max(1, min(processors // 2, _MOST_THREADS))


if __name__ == "__main__":
    main()
