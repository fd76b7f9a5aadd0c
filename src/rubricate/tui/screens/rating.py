"""The digits, which give a rating on every screen that grades."""

from typing import Any

from rubricate.core.claims import Preference
from rubricate.core.errors import UserError
from rubricate.core.suite import Criterion, Per
from rubricate.grading.values import how_to_grade, read_value
from rubricate.render.lines import Line, led_by, paragraph
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import TextDialog
from rubricate.tui.screens.viewing import ViewingPage

_VOTES = dict(enumerate(Preference, 1))


class RatingPage(ViewingPage):
    def criterion_asked(self) -> Criterion:
        raise NotImplementedError

    async def give_rating(self, rating: Any) -> None:
        raise NotImplementedError

    @Key("score-1", "1", "Rate it 1", value=1)
    @Key("score-2", "2", "Rate it 2", value=2)
    @Key("score-3", "3", "Rate it 3", value=3)
    @Key("score-4", "4", "Rate it 4", value=4)
    @Key("score-5", "5", "Rate it 5", value=5)
    @Key("score-6", "6", "Rate it 6", value=6)
    @Key("score-7", "7", "Rate it 7", value=7)
    @Key("score-8", "8", "Rate it 8", value=8)
    @Key("score-9", "9", "Rate it 9", value=9)
    @Key("score-10", "0", "Rate it 10, or 0 on a scale from 0", value=0)
    async def action_rate(self, digit: int) -> None:
        """Where a digit could begin more than one rating, the rest is typed."""
        criterion = self.criterion_asked()
        if criterion.per is Per.PAIR and digit in _VOTES:
            await self.give_rating(_VOTES[digit])
        elif (scale := criterion.scale) is None:
            raise UserError(how_to_grade(criterion))
        elif scale.high > 10 or (digit == 1 and len(scale.points) > 10):
            dialog = TextDialog("Your rating", how_to_grade(criterion), str(digit))
            self.ask(dialog, lambda text: self.give_rating(read_value(criterion, text)))
        else:
            await self.give_rating(digit or (10 if scale.low else 0))


def question_title(criterion: Criterion) -> tuple[str, str]:
    if criterion.per is Per.PAIR:
        return "Which is better?", "press a digit"
    if (scale := criterion.scale) is None:
        return "Is it met?", ""
    return f"Rate it {scale}", "0 is 10" if scale.low and scale.high == 10 else "press a digit"


def question_lines(criterion: Criterion, width: int) -> list[Line]:
    lines = paragraph(criterion.question, "bold", width)
    described = criterion.scale.words if criterion.scale else {}
    for point, words in sorted((_VOTES if criterion.per is Per.PAIR else described).items()):
        lines += led_by([(f"{point:<3}", "accent bold")], words, "", width)
    return lines
