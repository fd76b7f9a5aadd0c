"""Answers built with known counts, and text built to confuse."""

from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.checks import SPECS
from rubricate.core.suite import Criterion
from rubricate.grading.checks import check_for, parse_check

OPENERS = ["Gulls", "Nobody", "Water", "Mr. Hale", "Élodie"]
MIDDLES = [
    "3.14",
    "Dr. Ames",
    "e.g. kelp",
    "well-worn",
    "isn't",
    "**bold**",
    "1,200",
    "salt,",
    "(so)",
]
ENDINGS = ["rose.", "fell.", '"stayed."', "*sank*.", "(ebbed)."]

sentences = st.builds(
    lambda first, middle, last: " ".join([first, *middle, last]),
    st.sampled_from(OPENERS),
    st.lists(st.sampled_from(MIDDLES), min_size=1, max_size=8),
    st.sampled_from(ENDINGS),
)
paragraphs = st.lists(sentences, min_size=1, max_size=5)
FRAGMENTS = [
    *".!?\"'“*_`#-|[](){}:\n\r\t\0 ",
    "\n\n",
    "```",
    "1. ",
    "a",
    "Dr",
    "Sure!",
    "潮",
    "ก",
    "İ",
]
confusions = st.lists(st.sampled_from([*FRAGMENTS, "Note:", "(3 words)", "A", "\ud800", "x = "]))
WORDING = (
    "does the response not no each sentence 2 five exactly at least under between and or words"
    " lines contain 'x' 'ebb' word starts with is a question limit of times once letters , ( )"
)


def holds_only_for(count, unit, answer, **options):
    counts = [count - 1, count, count + 1]
    verdicts = [parse_check({unit: each, **options}).run(answer).met for each in counts]
    return verdicts == [False, True, False]


@given(st.lists(paragraphs, min_size=1, max_size=4))
def test_prose_is_counted_as_it_was_built(built):
    answer = "\n\n".join(" ".join(paragraph) for paragraph in built)
    assert holds_only_for(len(answer.split()), "words", answer)
    assert holds_only_for(sum(map(len, built)), "sentences", answer)
    assert holds_only_for(len(built), "paragraphs", answer)
    assert holds_only_for(len(built), "lines", answer)


@given(paragraphs, st.data())
def test_the_nth_sentence_is_the_one_counted_and_shown(built, data):
    index = data.draw(st.integers(0, len(built) - 1))
    answer, words = " ".join(built), len(built[index].split())
    assert holds_only_for(words, "words", answer, sentence=index + 1)
    ((start, end),) = parse_check({"words": words, "sentence": index + 1}).run(answer).spans
    assert answer[start:end] == built[index]


@given(paragraphs, st.sampled_from(["- ", "* ", "{}. ", "{}) "]))
def test_list_markers_are_neither_words_nor_sentences(built, marker):
    answer = "\n".join(marker.format(number) + text for number, text in enumerate(built, 1))
    assert holds_only_for(len(built), "items", answer)
    assert holds_only_for(len(built), "sentences", answer)
    assert holds_only_for(len(" ".join(built).split()), "words", answer)


@given(paragraphs, st.sampled_from(["# Tides\n\n", "Here is my attempt:\n"]))
def test_a_title_or_a_lead_in_never_fails_a_right_count(built, opening):
    answer = opening + " ".join(built)
    assert parse_check({"sentences": len(built)}).run(answer).met is None
    assert parse_check({"words": len(built[0].split()), "sentence": 1}).run(answer).met is not False


@given(st.lists(st.sampled_from(["bit", "Bit", "qubit", "orbit", "habit"]), min_size=1))
def test_only_whole_words_are_counted(words):
    times = sum(word.lower() == "bit" for word in words)
    assert parse_check({"has": "bit", "times": times}).run(" ".join(words)).met is True
    assert parse_check({"lacks": "bit"}).run(" ".join(words)).met is (times == 0)


CHECKS = [parse_check(spec) for spec in SPECS]


@settings(max_examples=400)
@given(st.one_of(confusions.map("".join), st.text()).filter(str.strip))
def test_no_answer_breaks_a_check(answer):
    for check in CHECKS:
        outcome = check.decide(answer)
        assert outcome.detail
        assert all(0 <= start <= end <= len(answer) for start, end in outcome.spans)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(WORDING.split()), max_size=7).map(" ".join), st.text())
def test_no_wording_breaks_the_derivation(text, prompt):
    check = check_for(Criterion(text), prompt)
    assert check is None or check.decide("The ebb began. It was slow.").detail
