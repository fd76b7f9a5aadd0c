"""Rebuilds a conversation from a tree, for the importers of agents' logs.

A retry, a rewind or a fork starts a branch. The conversation is the one branch that the model saw
when it gave its last answer. Each format says only what its nodes hold, and which follows which.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise, zip_longest
from typing import Any, TypeVar

from rubricate.core.messages import Message
from rubricate.formats.importers.contract import InputFile
from rubricate.formats.importers.conversations import LoggedChat
from rubricate.formats.importers.messages import read_turns
from rubricate.formats.importers.outcomes import Outcome

T = TypeVar("T")

PREVIOUS = ""
"""The parent of a node that only follows the one before it."""
CYCLE = "Its records' parents form a cycle, so their order is a guess."
REWOUND = "a reply that was rewound or tried again"

_NO_PARENT = "A record's parent is missing, so it was put after the record before it."
_SAME_ID = "Two different records have the same id, and the later one was used."


@dataclass(slots=True, kw_only=True)
class Node:
    id: str
    parent: str | None = PREVIOUS
    messages: list[Message] = field(default_factory=list)
    """What it adds to the conversation."""
    outcomes: list[Outcome] = field(default_factory=list)
    time: float | None = None
    model: str | None = None
    reply: str | None = None
    """Shared by the pieces of one reply and its tools' results, which may lie on side branches."""
    identity: Hashable = None
    """Equal for a node and its copy in another file."""


def rebuild(
    chat_id: str, written: Sequence[Node], file: InputFile, last: str | None = None
) -> LoggedChat:
    """Follow the branch that ends at `last`, or else the one that was added to last."""
    chat = LoggedChat(chat_id)
    nodes = _by_id(written, chat.guesses)
    parents = _parents(nodes, chat.guesses)
    branch = lineage(parents, last or _newest(nodes, parents))
    if branch and parents[branch[0]] is not None:
        chat.guesses.append(CYCLE)
        branch = list(nodes)
    kept = _with_whole_replies([nodes[name] for name in branch], nodes, parents)
    is_copy = True
    for node in kept:
        chat.add(node.messages, *node.outcomes)
        chat.model = node.model or chat.model
        if node.messages and (is_copy := is_copy and node.identity in file.already_read):
            chat.copied = len(chat.messages)
        elif node.messages:
            chat.time = chat.time or node.time
    for name in nodes.keys() - {node.id for node in kept}:
        if any(message.role == "assistant" for message in nodes[name].messages):
            file.left_out.add(REWOUND)
    if identities := {node.identity for node in kept if node.identity is not None}:
        names = (f"{chat_id}#{nth}" if nth > 1 else chat_id for nth in count(1))
        chat.id = next(name for name in names if name not in file.already_read)
        file.already_read |= {chat.id, *identities}
    return chat


def read_marked(turn: dict[str, Any], added: re.Pattern[str]) -> list[Message]:
    """Read a turn. What starts with `added` was written by the program, in the user's name."""
    return [
        replace(said, role="system") if said.role == "user" and added.match(said.text) else said
        for said in read_turns([turn])
    ]


def lineage(parents: Mapping[T, T | None], last: T | None) -> list[T]:
    """List the way from the root down to `last`. A cycle is gone round once."""
    found: dict[T, None] = {}
    while last is not None and last not in found:
        found[last] = None
        last = parents[last]
    return list(reversed(found))


def _by_id(written: Sequence[Node], guesses: list[str]) -> dict[str, Node]:
    """A resumed session writes some records again."""
    nodes: dict[str, Node] = {}
    for node in written:
        if (first := nodes.setdefault(node.id, node)).messages != node.messages:
            guesses.append(_SAME_ID)
            first.messages, first.outcomes = node.messages, node.outcomes
    return nodes


def _parents(nodes: Mapping[str, Node], guesses: list[str]) -> dict[str, str | None]:
    parents: dict[str, str | None] = {name: node.parent for name, node in nodes.items()}
    loose = [name for name, above in parents.items() if above is not None and above not in nodes]
    before = {after: earlier for earlier, after in pairwise(nodes)}
    # A side chain or a resumed session starts from a record that is elsewhere.
    is_only_root = len(loose) == 1 and None not in parents.values()
    for name in loose:
        parents[name] = None if is_only_root else before.get(name)
        if parents[name] is not None and nodes[name].parent != PREVIOUS:
            guesses.append(_NO_PARENT)
    return parents


def _newest(nodes: Mapping[str, Node], parents: Mapping[str, str | None]) -> str | None:
    """Find the newest node that says something and that nothing said follows."""
    spoken = [node for node in nodes.values() if node.messages or node.outcomes]
    followed: set[str] = set()
    for node in spoken:
        above = parents[node.id]
        while above is not None and above not in followed:
            followed.add(above)
            above = parents[above]
    ends = [node for node in spoken if node.id not in followed] or spoken
    return max(reversed(ends), key=lambda node: node.time or 0).id if ends else None


def _with_whole_replies(
    branch: list[Node], nodes: Mapping[str, Node], parents: Mapping[str, str | None]
) -> list[Node]:
    """Add what hangs off the branch and belongs to one of its replies, such as parallel calls."""
    on_branch = {node.id for node in branch}
    beside: dict[str | None, list[Node]] = defaultdict(list)
    for node in nodes.values():
        if node.id not in on_branch:
            beside[parents[node.id]].append(node)
    kept: list[Node] = []
    results: list[Node] = []
    for node, following in zip_longest(branch, branch[1:]):
        pieces = [node]
        for piece in pieces:
            is_result = node.reply and all(said.role == "tool" for said in piece.messages)
            (results if is_result else kept).append(piece)
            pieces += (each for each in beside[piece.id] if node.reply and each.reply == node.reply)
        if following is None or following.reply != node.reply:
            kept += sorted(results, key=lambda result: result.time or 0)
            results.clear()
    return kept
