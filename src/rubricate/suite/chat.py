"""A list of chat messages as the fields of a test."""

from typing import Any

from rubricate.suite.left_out import NotCarried


def is_chat(value: Any) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(message, dict) and "role" in message for message in value)


def chat_fields(messages: list[dict[str, Any]]) -> dict[str, Any]:
    """`system`, `history` and `prompt`: the last message is asked, and the others are given."""
    *given, last = map(_plain, messages)
    if last["role"] != "user":
        raise NotCarried("its last message is not the user's")
    fields: dict[str, Any] = {"prompt": last["content"]}
    if given and given[0]["role"] == "system":
        fields["system"] = given.pop(0)["content"]
    return fields | {"history": given} if given else fields


def _plain(message: dict[str, Any]) -> dict[str, str]:
    role = str(message["role"]).strip().lower().replace("developer", "system")
    if role not in ("system", "user", "assistant") or message.get("tool_calls"):
        raise NotCarried("it has messages other than the text of a system, user or assistant")
    return {"role": role, "content": _text(message.get("content"))}


def _text(content: Any) -> str:
    match content:
        case str(text) | {"text": str(text)}:
            return text
        case list():
            return "\n\n".join(map(_text, content))
    raise NotCarried("a message holds something other than text")
