"""What the columns of a file of prompts are commonly called."""

import re
from functools import lru_cache
from typing import NamedTuple

# Where a row has two names for one field, the earlier is taken.
_NAMES = {
    "turns": "turns",
    "prompt": "prompt user_prompt question instruction input query problem user messages "
    "prompts questions",
    "criteria": "criteria evaluation_criteria rubric rubrics checklist",
    "criterion": "criterion",
    "reference": "reference reference_answer expected expected_answer expected_output ideal "
    "ideal_answer ground_truth target answer solution answers ideal_completions_data",
    "id": "id test_id question_id prompt_id task_id",
    "name": "name title",
    "category": "category topic subject example_tags",
    "difficulty": "difficulty",
    "system": "system system_prompt system_message",
    "history": "history",
    **{setting: setting for setting in ("temperature", "top_p", "max_tokens", "seed", "stop")},
}
_SERIES = {"turn": "turn", "criterion": "criterion", "criteria": "criterion", "rubric": "criterion"}
_NUMBERED = re.compile(r"([a-z]+)(\d{1,4})")


class Column(NamedTuple):
    field: str
    rank: int
    """Its place among the field's names, or its number in a series such as "criterion 2"."""


_COLUMNS = {
    name.replace("_", ""): Column(field, rank)
    for field, names in _NAMES.items()
    for rank, name in enumerate(names.split())
}


@lru_cache(maxsize=1024)
def column(name: str) -> Column | None:
    """What a column holds, whatever the case and the spacing of its name."""
    plain = re.sub(r"[\s_#.-]", "", name.lower())
    if (numbered := _NUMBERED.fullmatch(plain)) and numbered[1] in _SERIES:
        return Column(_SERIES[numbered[1]], int(numbered[2]))
    return _COLUMNS.get(plain)


def is_known(name: str) -> bool:
    return column(name) is not None


def asks(name: str) -> bool:
    """Whether the column holds what the model is asked."""
    found = column(name)
    return found is not None and found.field in ("prompt", "turns", "turn")
