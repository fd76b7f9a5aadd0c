"""A program as a model: the prompt goes in, and what it prints is the reply."""

import asyncio
import codecs
import json
import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from rubricate.core.loose import list_items, mapping
from rubricate.core.models import Model
from rubricate.core.providers import COMMAND_PRESETS, PROMPT_PLACEHOLDER
from rubricate.core.replies import Completion
from rubricate.core.text import COLOUR_CODE, one_line, storable
from rubricate.llm.agents import confined, refuse_if_too_old
from rubricate.llm.child import CANNOT_START, Child
from rubricate.llm.failures import CallFailed, ContextOverflow
from rubricate.llm.own_app import as_prompt, filled_body, has_field, missing_field, read_fields
from rubricate.llm.protocols import ModelRequest
from rubricate.llm.reply import MOST_BYTES, Reply

MOST_ARGUMENT_BYTES = 30_000 if sys.platform == "win32" else 120_000
_JSON_START = re.compile(r'\{(?=\s*")|^\[(?=\s*[{"])', re.MULTILINE)
_MOST_FALSE_STARTS = 100


def installed_presets() -> list[str]:
    return [name for name, preset in COMMAND_PRESETS.items() if shutil.which(preset.command[0])]


async def run_command(request: ModelRequest, repository: Path | None) -> Completion:
    model, prompt = request.model, storable(as_prompt(request.messages))
    if model.body is not None:
        given = filled_body(request)
    else:
        given = "" if PROMPT_PLACEHOLDER in model.command else prompt
    with confined(model, given, repository) as launch:
        orders = {
            "command": _command_line(model, launch.command, prompt),
            "input": launch.input,
            "variables": launch.variables,
            "cwd": launch.folder and str(launch.folder),
            "scratch": launch.scratch and str(launch.scratch),
        }
        reply = Reply(model, request.emit)
        child = await Child.start("rubricate.llm.child", orders)
        try:
            await _collect(model, child, reply, request.patience)
        except CallFailed as failure:
            reply.attach_to(failure)
            raise
        finally:
            await child.end()
    return reply.completion()


def _command_line(model: Model, command: Sequence[str], prompt: str) -> list[str]:
    name, *arguments = command
    program = shutil.which(os.path.expanduser(name))  # noqa: PTH111 - Path would drop a "./"
    if program is None:
        message = f"{model.name} needs the program '{name}'. Install it, or put it on the PATH."
        raise CallFailed(message, lasting=True)
    if PROMPT_PLACEHOLDER in arguments:
        if program.lower().endswith((".bat", ".cmd")):
            message = f"{name} is a batch file, whose arguments a shell would read. Name the .exe."
            raise CallFailed(message, lasting=True)
        if (size := len(prompt.encode())) > MOST_ARGUMENT_BYTES:
            raise ContextOverflow(
                f"{model.name} takes its prompt as an argument, of at most "
                f"{MOST_ARGUMENT_BYTES:,} bytes, and this one has {size:,}. Use another model."
            )
    argument = prompt.replace("\0", "␀")
    filled = [argument if each == PROMPT_PLACEHOLDER else each for each in arguments]
    return [str(Path(program).absolute()), *filled]


async def _collect(model: Model, child: Child, reply: Reply, seconds: float) -> None:
    decoder = codecs.getincrementaldecoder("utf-8-sig")(errors="replace")
    output = bytearray()
    try:
        async with asyncio.timeout(seconds):
            while chunk := await child.output.read(MOST_BYTES):
                output += chunk
                if model.reply_field is None:
                    reply.add_content(decoder.decode(chunk))
                    reply.flush()
                elif len(output) > MOST_BYTES:
                    raise CallFailed(f"{model.name} printed too much. Check its command.")
            status = await child.wait()
    except TimeoutError:
        message = f"{model.name} did not finish in {seconds:g} s. Raise timeout in config.toml."
        raise CallFailed(message) from None
    printed = output.decode("utf-8-sig", errors="replace")
    document = _document(printed, model.reply_field) if model.reply_field or status else None
    complaint = _complaint(document)
    if status or complaint:
        refuse_if_too_old(model, child.errors)
        complaint = complaint or _complaint(_document(child.errors, None)) or child.last_error_line
        reason = one_line(COLOUR_CODE.sub("", complaint) or f"exit code {status}", limit=400)
        raise CallFailed(
            f"{model.name} failed: {reason.rstrip('.')}. Check that it runs on its own.",
            lasting=status == CANNOT_START,
        )
    if model.reply_field is None:
        reply.add_content(decoder.decode(b"", final=True))
    elif lack := missing_field(model, document):
        said = one_line(printed, limit=200) or "nothing"
        raise CallFailed(f"{model.name} printed {lack}. It printed: {said}")
    else:
        read_fields(model, document, reply)


def _document(printed: str, reply_field: str | None) -> object:
    """Find the last JSON with a reply or an error. Banners and other events may surround it."""
    for value in reversed(_json_values(printed)):
        for each in (value, *reversed(list_items(value))):
            is_error = mapping(each).get("error") or mapping(each).get("is_error")
            if is_error or (reply_field and has_field(each, reply_field)):
                return each
    return None


def _json_values(text: str) -> list[object]:
    values: list[object] = []
    decoder, position, false_starts = json.JSONDecoder(), 0, 0
    while (start := _JSON_START.search(text, position)) and false_starts < _MOST_FALSE_STARTS:
        try:
            value, position = decoder.raw_decode(text, start.start())
            values.append(value)
        except json.JSONDecodeError as error:
            # Objects inside a broken document are not read, lest one pass for the reply.
            position, false_starts = max(error.pos, start.end()), false_starts + 1
        except (ValueError, RecursionError):
            break
    return values


def _complaint(document: object) -> str | None:
    match document:
        case {"error": {"message": str(complaint)} | str(complaint)} if complaint:
            return complaint
        case {"is_error": True, **rest}:
            return str(
                rest.get("result") or rest.get("errors") or rest.get("subtype") or "an error"
            )
    return None
