"""`judge --learn` as the labels grow: choosing the corrections to show for each answer."""

from time import process_time
from timeit import Timer

from benchmarks.report import Row, show
from rubricate.core.candidates import Candidate
from rubricate.core.claims import CriterionClaim
from rubricate.core.messages import text_parts
from rubricate.core.opinions import How, Opinion, Source
from rubricate.core.records import Answer, Result, Status
from rubricate.core.suite import Criterion, Test, Turn
from rubricate.grading.graded import Graded, grade
from rubricate.judges.corrections import SHOWN, Corrections

SMALL, LARGE = 1_000, 4_000
WORDINGS = {"one criterion": "Gives the date", "a criterion for each test": "Dates order NUMBER"}


def _overridden(number: int, wording: str) -> Graded:
    answer = Answer(turn=0, status=Status.COMPLETE, parts=text_parts(f"Order {number} is late."))
    said = {"answer_id": answer.id, "claim": CriterionClaim(0)}
    opinions = (
        Opinion(**said, source=Source.JUDGE, author="judge", value=True),
        Opinion(**said, source=Source.PERSON, author="ana", value=False, how=How.IN_VIEW),
    )
    turn = Turn(f"Where is order {number}?", (Criterion(wording.replace("NUMBER", str(number))),))
    return grade(
        Result(
            id=str(number),
            session_id="s",
            position=number,
            test=Test(f"order-{number}", (turn,)),
            candidate=Candidate.of("m"),
            answers=(answer,),
            opinions=opinions,
        )
    )


def _seconds(labels: int, wording: str) -> float:
    labelled = [_overridden(number, wording) for number in range(labels)]

    def choose() -> None:
        corrections = Corrections(labelled)
        assert all(len(corrections.lessons_for(each, each.turns[0])) == SHOWN for each in labelled)

    return Timer(choose, timer=process_time).timeit(1)


def measure() -> list[Row]:
    rows = []
    for shape, wording in WORDINGS.items():
        # In turns, so that a busy moment falls on both.
        rounds = [(_seconds(SMALL, wording), _seconds(LARGE, wording)) for _ in range(4)]
        small, large = map(min, zip(*rounds, strict=True))
        name = f"Choosing corrections for 4,000 labels, over 1,000: {shape}"
        rows.append(Row(name, large / small, 5, f"{large:.2f} s against {small:.2f}"))
    return rows


if __name__ == "__main__":
    show(measure())
