"""Chat messages as other programs write them, read into typed parts.

One reader takes OpenAI chat and Responses, Anthropic, Gemini, Bedrock, LangChain, ShareGPT, Pangu
and OpenTelemetry messages, because real logs mix them. A block of an unknown kind is kept as JSON.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from rubricate.core.codec import dump
from rubricate.core.loose import first_of, mapping, parsed
from rubricate.core.messages import (
    Context,
    Media,
    Message,
    Part,
    Role,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
)
from rubricate.core.text import one_line, storable
from rubricate.core.thinking import split_thinking
from rubricate.formats.importers.media import (
    attachment,
    is_attachment,
    is_media,
    media_in,
    media_label,
    split_media,
)

TURN_LISTS = (
    *("messages", "conversations", "data", "conversation", "contents", "chat", "dialog"),
    *("dialogue", "transcript", "trajectory", "items", "turns", "chat_messages"),
)
"""The fields that a row keeps its turns under."""
NO_TURNS = 'has no turns under "messages", "conversations" or "data"'
SYSTEM_FIELDS = ("system", "meta_prompt", "systemInstruction", "system_instruction")

_ROLES: Mapping[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "customer", "prompter"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "model", "bot", "ai", "agent"), "assistant"),
    **dict.fromkeys(("chatbot", "bard", "bing", "function_call", "tool_call"), "assistant"),
    **dict.fromkeys(("tool", "function", "function_response", "observation", "ipython"), "tool"),
    **dict.fromkeys(("tool_response", "tool_result", "tool-response"), "tool"),
    "tool-call": "assistant",
}
_SPEAKER_FIELDS = ("role", "from", "speaker", "sender", "author")
_CONTENT_FIELDS = ("content", "value", "parts", "text", "message")
_THINKING_FIELDS = ("reasoning", "reasoning_content", "thinking", "thinking_content", "cot_content")
_CALL_FIELDS = ("tool_calls", "toolCalls", "invalid_tool_calls", "function_call")
_BODY_FIELDS = frozenset((*_CONTENT_FIELDS, *_CALL_FIELDS, "refusal", "audio", *_THINKING_FIELDS))
_ARGUMENT_FIELDS = (
    *("arguments", "args", "input", "parameters", "input_parameters", "action", "queries"),
    *("code", "operation", "server_tool_call"),
)
_OUTPUT_FIELDS = (
    *("content", "output", "response", "result", "results", "outputs", "tools"),
    "server_tool_call_response",
)
_ID_FIELDS = ("call_id", "tool_call_id", "tool_use_id", "toolCallId", "toolUseId", "id")

_CALL_KIND = re.compile(r"(?:\w+[_-])?(?:call|tool_use)")
_RESULT_KIND = re.compile(r"\w*(?:tool[_-]result|call_output|call_response|search_output)")
_THOUGHT_KINDS = ("thinking", "reasoning", "redacted_thinking")
_RUNS_ON = re.compile(r"[\s.,;:!?)\]]")
# Gemini and Bedrock name a block's kind by its only key.
_KIND_BY_KEY = {
    **dict.fromkeys(("functionCall", "function_call", "toolUse"), "tool_call"),
    **dict.fromkeys(("functionResponse", "function_response", "toolResult"), "tool_result"),
    **dict.fromkeys(("executableCode", "executable_code"), "code_execution_call"),
    **dict.fromkeys(("codeExecutionResult", "code_execution_result"), "tool_result"),
    **dict.fromkeys(("inlineData", "inline_data", "fileData", "file_data"), "file"),
    **{kind: kind for kind in ("image", "video", "document")},
    "reasoningContent": "reasoning",
}
# Hermes and Qwen templates write calls and results into the text.
_TAGGED_CALL = re.compile(r"^<tool_call>((?:(?!</?tool_call>).)*+)</tool_call>", re.M | re.S)
_TAGGED_RESULT = re.compile(r"<tool_response>((?:(?!</?tool_response>).)*+)</tool_response>", re.S)
# Pangu packs earlier turns into a request, each after these tokens and its speaker's name.
_PACKED_TURN = re.compile(r"\[unused10\]\[unused9\](用户|助手|工具)：")
_PACKED_ROLES = {"用户": "user", "助手": "assistant", "工具": "tool"}


class NotAConversation(ValueError):
    """Its message completes "the row …"."""


def is_turn(value: Any) -> bool:
    """Say whether a value is one message, or one item of OpenAI's Responses API."""
    if not isinstance(value, dict):
        return False
    turn = _unwrapped(value)
    if "role" in turn or "from" in turn or "parts" in turn or _is_item(turn):
        return True
    return _speaker(turn) in _ROLES and not _BODY_FIELDS.isdisjoint(turn)


def are_turns(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_turn, value))


def turns_field(row: Mapping[str, Any]) -> str | None:
    return next((name for name in TURN_LISTS if are_turns(row.get(name))), None)


def read_messages(row: Mapping[str, Any]) -> list[Message]:
    """Read the messages of a row that holds a list of turns, with its system prompt first."""
    listed = (name for name in TURN_LISTS[:3] if isinstance(row.get(name), list) and row[name])
    if (name := turns_field(row) or next(listed, None)) is None:
        raise NotAConversation(NO_TURNS)
    system = next(filter(None, map(row.get, SYSTEM_FIELDS)), None)
    return [*system_messages(system), *read_turns(row[name], packed=name == "data")]


def system_messages(content: Any) -> list[Message]:
    if isinstance(content, dict) and "parts" in content:
        content = content["parts"]
    return [Message.of("system", text)] if (text := plain_text(content)) else []


def read_turns(turns: Iterable[Any], *, packed: bool = False) -> list[Message]:
    return [said for _, messages in each_turn(turns, packed=packed) for said in messages]


def each_turn(
    turns: Iterable[Any], *, packed: bool = False
) -> Iterator[tuple[dict[str, Any], list[Message]]]:
    """Yield each turn's fields, with the messages that it makes."""
    for number, written in enumerate(turns, 1):
        turn = _unwrapped(written)
        if isinstance(turn, dict) and _is_item(turn):
            parts = tuple(_block_parts(turn))
            is_result = bool(parts) and isinstance(parts[0], ToolResult)
            yield turn, [Message("tool" if is_result else "assistant", parts)]
        elif not isinstance(turn, dict) or _BODY_FIELDS.isdisjoint(turn):
            raise NotAConversation(f'has no "content" or "value" in turn {number}')
        else:
            for each in _unpacked(turn) if packed else [turn]:
                yield each, _turn_messages(each, number)


def as_steps(message: Message) -> tuple[Part, ...]:
    """Within an answer, a message from the system or in the user's role is context."""
    if message.role in ("assistant", "tool"):
        return message.parts
    media = (part for part in message.parts if isinstance(part, Media))
    return *([Context(message.text, message.role)] if message.text else []), *media


def answer_parts(content: Any) -> tuple[Part, ...]:
    """Read an answer that is only text or blocks, and split off any thinking in it."""
    is_cited = isinstance(content, list) and any(mapping(b).get("citations") for b in content)
    return tuple(_with_tags_read(_content_parts(content), is_cited=is_cited))


def plain_text(content: Any) -> str:
    """Make one text of blocks or any other value. An attachment becomes its label."""
    if isinstance(content, str):
        return storable(content)
    is_blocks = all(isinstance(each, str) or _is_block(each) for each in _listed(content))
    return _joined(map(part_text, _content_parts(content))) if is_blocks else dump(content)


def part_text(part: Part) -> str:
    match part:
        case ToolCall():
            return f"Tool call: {part.name} {part.arguments}"
        case Media():
            return media_label(part)
    return part.content


def tool_call(call: Any) -> ToolCall:
    if not isinstance(call := parsed(call), dict):
        return ToolCall("unnamed", plain_text(call))
    inner = first_of(call, "function", "custom")
    fields = call | inner if isinstance(inner, dict) else call
    name = first_of(fields, "name", "function", "function_name", "toolName", "tool_name", "tool")
    name = name or str(call.get("type") or "unnamed").removesuffix("_call")
    given = first_of(fields, *_ARGUMENT_FIELDS)
    arguments = storable(given) if isinstance(given, str) else dump({} if given is None else given)
    return ToolCall(plain_text(name), arguments, _label(first_of(call, *_ID_FIELDS)))


def _unwrapped(turn: Any) -> Any:
    """LangChain keeps a message's fields one level down, or writes it as a pair."""
    match turn:
        case {"lc": _, "id": [*_, str(name)], "kwargs": dict(fields)}:
            return {"type": re.sub("Message(Chunk)?$", "", name)} | fields
        case {"type": str(kind), "data": dict(fields)} if "content" in fields:
            return {"type": kind} | fields
        case [str(role), str(content)]:
            return {"role": role, "content": content}
    return turn


def _is_item(turn: dict[str, Any]) -> bool:
    if not isinstance(kind := turn.get("type"), str) or turn.get("role") or "from" in turn:
        return False
    return kind == "reasoning" or bool(_CALL_KIND.fullmatch(kind) or _RESULT_KIND.fullmatch(kind))


def _speaker(turn: Mapping[str, Any]) -> str | None:
    speaker = first_of(turn, *_SPEAKER_FIELDS, "type")
    if isinstance(speaker, dict):
        speaker = speaker.get("role")
    if speaker is None:
        return "user" if "parts" in turn else None  # as Gemini has it
    return str(speaker).strip().lower().removesuffix("messagechunk")


def _unpacked(turn: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if not isinstance(content := turn.get("content"), str):
        yield turn
        return
    first, *packed = _PACKED_TURN.split(content)
    yield turn | {"content": first}
    for speaker, text in zip(packed[::2], packed[1::2], strict=True):
        yield {"role": _PACKED_ROLES[speaker], "content": text}


def _turn_messages(turn: dict[str, Any], number: int) -> list[Message]:
    speaker = _speaker(turn)
    role = "tool" if str(speaker).startswith("functions.") else _ROLES.get(speaker or "")
    if role is None:
        named = "no role" if speaker is None else f"the unknown role '{one_line(speaker, 40)}'"
        raise NotAConversation(f"has {named} in turn {number}")
    content = next((turn[name] for name in _CONTENT_FIELDS if turn.get(name) not in (None, "")), "")
    if speaker in ("function_call", "tool_call") and content:
        return [Message(role, tuple(map(tool_call, _listed(parsed(content)))))]
    if role == "assistant":
        return [Message(role, _assistant_parts(turn, content))]
    parts = list(_content_parts(content))
    if not any(isinstance(part, ToolResult) for part in parts):
        return [Message(role, _tool_results(turn, content) if role == "tool" else _said(parts))]
    # Anthropic and Gemini send results in the user's name, with any images that they hold.
    results = tuple(part for part in parts if isinstance(part, ToolResult | Media))
    said = _said(part for part in parts if not isinstance(part, ToolResult | Media))
    return [Message("tool", results), *([Message(role, said)] if said and role != "tool" else [])]


def _said(parts: Iterable[Part]) -> tuple[Part, ...]:
    """Keep a request as text and attachments, in their order."""
    said: list[Part] = []
    for part in parts:
        if isinstance(part, Media):
            said.append(part)
        elif written := part_text(part):
            text, media = split_media(written)
            said += [Text(text), *media]
    return tuple(said)


def _tool_results(turn: dict[str, Any], content: Any) -> tuple[Part, ...]:
    if isinstance(content, str) and not _TAGGED_RESULT.sub("", content).strip() and content.strip():
        return tuple(ToolResult(storable(text.strip())) for text in _TAGGED_RESULT.findall(content))
    return result_parts(turn | {"content": content, "id": None})


def result_parts(block: dict[str, Any]) -> tuple[ToolResult, *tuple[Media, ...]]:
    """Read a tool's result, and any attachments in it."""
    error = block.get("error")
    content = first_of(block, *_OUTPUT_FIELDS)
    if error:
        content = block.get("content") or mapping(error).get("message") or error
    match content:
        case {"type": "text" | "json" | "content" | "error-text" | "error-json", "value": value}:
            error, content = content["type"].startswith("error"), value  # from the Vercel AI SDK
    blocks = (each for each in _listed(content) if isinstance(each, dict) and is_attachment(each))
    text, encoded = split_media(plain_text(content))
    result = ToolResult(
        text,
        _label(first_of(block, "name", "toolName", "tool_name", "function")),
        _label(first_of(block, *_ID_FIELDS)),
        failed=bool(error or block.get("is_error")) or block.get("status") in ("error", "failed"),
    )
    media = (*map(media_in, blocks), *encoded)
    return result, *media


def _assistant_parts(turn: dict[str, Any], content: Any) -> tuple[Part, ...]:
    is_aside = turn.get("channel") == "analysis" or turn.get("phase") == "commentary"
    if is_aside and not turn.get("recipient"):
        return (Thinking(plain_text(content)),)
    if turn.get("recipient") not in (None, "all", "user", "assistant"):
        name = plain_text(turn["recipient"]).removeprefix("functions.")
        return (ToolCall(name, plain_text(content)),)
    extra = mapping(turn.get("additional_kwargs"))
    parts = list(answer_parts(content))
    if audio := mapping(turn.get("audio") or extra.get("audio")):
        spoken = [Text(plain_text(audio["transcript"]))] if audio.get("transcript") else []
        parts += [*([] if content else spoken), media_in(audio | {"type": "audio"})]
    # Some servers give the same thinking under two names.
    given = (_thought(turn.get(name) or extra.get(name)).strip() for name in _THINKING_FIELDS)
    thoughts = [Thinking(thought) for thought in dict.fromkeys(given) if thought]
    parts = [*(thought for thought in thoughts if thought not in parts), *parts]
    if refusal := plain_text(turn.get("refusal")):
        parts.append(Text(refusal))
    # LangChain repeats calls in the provider's own form, in the content or in `additional_kwargs`.
    calls = _listed_calls(turn) or _listed_calls(extra)
    in_content = {part.call_id or part for part in parts if isinstance(part, ToolCall)}
    return *parts, *(call for call in calls if (call.call_id or call) not in in_content)


def _listed_calls(fields: dict[str, Any]) -> list[ToolCall]:
    written = (parsed(fields[name]) for name in _CALL_FIELDS if fields.get(name))
    return [tool_call(call) for calls in written for call in _listed(calls)]


def _with_tags_read(parts: Iterable[Part], *, is_cited: bool) -> Iterator[Part]:
    for is_text, group in groupby(parts, lambda part: isinstance(part, Text)):
        if not is_text:
            yield from group
            continue
        text, thinking = split_thinking(_run_together(map(part_text, group), is_cited=is_cited))
        text, media = split_media(text) if "](data:" in text else (text, [])
        if thinking:
            yield Thinking(thinking)
        pieces = _TAGGED_CALL.split(text) if "<tool_call>" in text else [text]
        for index, piece in enumerate(pieces):
            if index % 2:
                yield tool_call(piece.strip())
            elif piece := piece.strip() if len(pieces) > 1 else piece:
                yield Text(piece)
        yield from media


def _run_together(blocks: Iterable[str], *, is_cited: bool) -> str:
    """A citation or a stream may split a sentence. Other blocks are paragraphs."""
    pieces: list[str] = []
    for block in filter(None, blocks):
        if pieces and not (is_cited or pieces[-1][-1].isspace() or _RUNS_ON.match(block)):
            pieces.append("\n\n")
        pieces.append(block)
    return "".join(pieces)


def _content_parts(content: Any) -> Iterator[Part]:
    for block in _listed(content):
        if isinstance(block, dict):
            yield from _block_parts(block)
        elif block not in (None, ""):
            yield Text(storable(block) if isinstance(block, str) else dump(block))


def _is_block(value: Any) -> bool:
    """Tell a content block from a tool's own JSON, which may have a `type` or a `text` too."""
    if not isinstance(value, dict):
        return False
    is_text = value.get("type") in ("text", "input_text", "output_text")
    return is_text or value.keys() == {"text"} or is_attachment(value)


def _block_parts(block: dict[str, Any]) -> Iterator[Part]:
    block = _with_kind(block)
    kind = str(block.get("type"))
    if kind in _THOUGHT_KINDS or block.get("thought") is True:
        if thought := _thought(block).strip():
            yield Thinking(thought)
    elif _RESULT_KIND.fullmatch(kind):
        yield from result_parts(block)
    elif _CALL_KIND.fullmatch(kind):
        yield (call := tool_call(block))
        # A tool that the provider runs has its result in the same item.
        if kind == "image_generation_call":
            yield attachment("image", block.get("result"))
        elif first_of(block, "output", "outputs", "results") is not None:
            yield from result_parts(block | {"name": call.name})
    elif isinstance(text := first_of(block, "text", "refusal", "transcript"), str):
        yield Text(storable(text))
    elif is_media(block):
        yield media_in(block)
    elif kind == "text":
        yield Text(plain_text(block.get("content")))
    else:
        yield Text(dump(block))


def _with_kind(block: dict[str, Any]) -> dict[str, Any]:
    if "type" not in block:
        for key, value in block.items():
            if key in _KIND_BY_KEY and isinstance(value, dict):
                return value | {"type": _KIND_BY_KEY[key]}
    return block


def _thought(value: Any) -> str:
    """Only text counts: these fields also hold settings, such as `"thinking": true`."""
    if isinstance(value, dict):
        keys = ("thinking", "reasoning", "reasoningText", "text", "content", "summary")
        return _thought([value.get(key) for key in keys])
    if isinstance(value, list):
        return _joined(map(_thought, value))
    return storable(value) if isinstance(value, str) else ""


def _label(value: Any) -> str | None:
    return storable(str(value)) if isinstance(value, str | int) and value != "" else None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _joined(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, texts))
