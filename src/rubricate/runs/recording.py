"""Reads what the sample session has on record. It has no verdict or answer for anything else."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from rubricate.core.readonly import readonly
from rubricate.core.suite import Suite, Turn

MODELS = ("sample:large", "sample:small")
JUDGES = ("sample:judge-a", "sample:judge-b", "sample:judge-c")
_FOLDER = Path(__file__).parent / "sample"


@readonly
class RecordedReply:
    model: str
    prompt: str
    reply: Mapping[str, Any]
    verdicts: Mapping[str, Sequence[str]]
    """Each criterion has the judges' votes, the quote and the reasons."""
    after_fix: bool = False


@readonly
class Recording:
    suite: Suite
    criterion: str
    """Only this wording can be added and then judged."""
    fixed_system: str
    """This system prompt fixes its misses."""
    replies: Sequence[RecordedReply]
    """Those after the fix come first."""

    def can_judge(self, prompt: str, criterion: str) -> bool:
        return any(each.prompt == prompt and criterion in each.verdicts for each in self.replies)


@cache
def recording() -> Recording:
    import yaml

    from rubricate.formats.suite.read import read_suite

    suite = read_suite(_FOLDER / "suite.yaml")
    said, fix = (yaml.safe_load((_FOLDER / f"{n}.yaml").read_bytes()) for n in ("replies", "fix"))
    replies = [
        reply
        for test in suite.tests
        for model in MODELS
        for turn in zip(test.turns, said[model][test.id], fix[model][test.id], strict=True)
        for reply in _replies(model, fix["criterion"], *turn)
    ]
    replies.sort(key=lambda reply: not reply.after_fix)
    return Recording(suite, fix["criterion"], fix["system"], replies)


def _replies(
    model: str, criterion: str, turn: Turn, reply: dict[str, Any], fix: dict[str, Any]
) -> Iterator[RecordedReply]:
    verdicts = dict(zip((each.text for each in turn.criteria), reply["verdicts"], strict=True))
    before = RecordedReply(model, turn.prompt, reply, verdicts | {criterion: fix["verdict"]})
    yield before
    if opening := fix.get("opening"):
        yield replace(
            before,
            reply=reply | {"text": f"{opening}\n\n{reply['text']}"},
            verdicts=verdicts | {criterion: ("+++", opening, "The result is the first line.")},
            after_fix=True,
        )
