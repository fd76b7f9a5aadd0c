"""What `doctor` found, a line for each thing that it tried."""

from collections.abc import Sequence

from rubricate.core.replies import Diagnosis
from rubricate.render.lines import Line, led_by, paragraph

_SIGNS = {True: ("✓ ", "met"), False: ("✗ ", "miss"), None: ("– ", "muted")}


def label(diagnosis: Diagnosis) -> Line:
    return [_SIGNS[diagnosis.works], (f"{diagnosis.subject:<19}", "")]


def summary_lines(diagnoses: Sequence[Diagnosis], width: int) -> list[Line]:
    """What works shares a line, which leaves room for each failure's remedy."""
    working = ", ".join(each.subject for each in diagnoses if each.works)
    lines = paragraph(f"✓ {working}", "met", width) if working else []
    for failed in (each for each in diagnoses if each.works is False):
        lines += led_by(label(failed), failed.detail, "", width)
    return lines
