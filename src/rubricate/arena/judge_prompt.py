"""What a judge is sent about a pair of answers, and how its reply is read."""

from collections.abc import Sequence

from rubricate.core.claims import Preference
from rubricate.core.records import Result
from rubricate.grading.graded import grade
from rubricate.grading.judge_prompt import fence_code, material
from rubricate.grading.judge_reply import object_schema
from rubricate.grading.loose_json import UnreadableReply, find_object

_CHOICES = {"A": Preference.FIRST, "B": Preference.SECOND, "tie": Preference.TIE}
SCHEMA = object_schema(reason={"type": "string"}, better={"type": "string", "enum": [*_CHOICES]})


def pair_message(sides: Sequence[Result], room: int | None) -> str:
    """Each side's last answer comes with its own conversation, since earlier turns may differ."""
    texts = [
        material(side, grade(side).attempt(side.answers[-1]), room=room and room // 2).text
        for side in sides
    ]
    code = fence_code(*texts)
    shown = (f"<{n}-{code}>\n{text}\n</{n}-{code}>" for n, text in zip("AB", texts, strict=True))
    return "\n\n".join([*shown, "Which answer is better: A or B?"])


def read_choice(reply: str) -> tuple[Preference, str]:
    """Give the answer that the judge chose, and its reason."""
    found = find_object(reply, "better")
    by_word = {word.lower(): choice for word, choice in _CHOICES.items()}
    if not (choice := by_word.get(str(found["better"]).strip().lower())):
        raise UnreadableReply('"better" is not "A", "B" or "tie"')
    return choice, str(found.get("reason") or "")
