"""Checks derived from wording, and wording that must be left to the judge."""

import pytest

from rubricate.core.suite import Criterion
from rubricate.grading.checks import check_for


def derived(text, prompt="Tell me about tides."):
    return check_for(Criterion(text), prompt)


@pytest.mark.parametrize(
    "text",
    [
        "At most 40 words",
        "Max 40 words",
        "40 words or fewer",
        "≤ 40 words",
        "Word limit: 40",
        "Length does not exceed 40 words",
        "Is no longer than 40 words",
        "Has a word count of 40 or fewer",
        "Stays under the 40-word limit",
        "Is no more than forty words long",
        "Doesn't exceed 40 words.",
        "Does not go over 40 words",
        "Stays within 40 words",
        "Keeps the response under 41 words",
        "Please keep your answer to 40 words",
        "Answers in 40 words or less",
        "The response is limited to 40 words",
        "The reply must not be longer than 40 words",
        "The response's word count is at most 40",
        "Is the length of the generated text less than 41 words?",
        "Does the reply adhere to the 40-word limit?",
        "Is within the word limit of 40 words",
    ],
)
def test_a_word_limit_is_read_in_its_usual_wordings(text):
    assert derived(text).description == "at most 40 words"


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("CRITERION 3: Exactly 6 lines", "exactly 6 lines"),
        ("Does the response have no more than five sentences?", "at most 5 sentences"),
        ("The response must be between 100 and 150 words.", "100 to 150 words"),
        ("The reply should not exceed two hundred words", "at most 200 words"),
        ("Is not under 50 words", "at least 50 words"),
        ("Word count: 50–60", "50 to 60 words"),
        ("Does the reply exceed the 80-word limit?", "at least 81 words"),
        ("Has at least 2 but no more than 4 paragraphs", "2 to 4 paragraphs"),
        ("The answer is a single word", "exactly 1 word"),
        ("Responds in one sentence", "exactly 1 sentence"),
        ("Is no longer than 1,000 characters", "at most 1,000 characters"),
        ("Uses 3+ bullet points", "at least 3 bullet points"),
        ("Has exactly 7 list items", "exactly 7 list items"),
        ("The third sentence has 5 words", "sentence 3: exactly 5 words"),
        ("Each sentence is under 20 words", "every sentence: at most 19 words"),
        ("The last sentence is a question", "the last sentence: is a question"),
        (
            "Each sentence has a word of 9 or more letters",
            "every sentence: a word of at least 9 letters",
        ),
        ("Sentence 2 contains 'Moon'", 'sentence 2: has "Moon"'),
        ('Includes the words "ebb," "flow," or "slack"', 'has "ebb" or "flow" or "slack"'),
        ('Includes the words "ebb" and "or"', 'has "ebb", "or"'),
        ("Does the reply avoid using the words “good” and “bad”?", 'lacks "good", "bad"'),
        ("Uses the phrase 'don't panic'", 'has "don\'t panic"'),
        ('Never says "sorry"', 'lacks "sorry"'),
        ("Uses the word 'sea' at least twice", 'has "sea" at least 2 times'),
        ("The reply starts with 'Ahoy'", 'starts with "Ahoy"'),
        ("Ends with 'OUT' (not OVER)", 'ends with "OUT"'),
        ("Is written entirely in lowercase", "all in lower case"),
        ("Contains no capital letters", "all in lower case"),
        ("Is in all caps", "all in upper case"),
        ("Does not use any semicolons", 'no ";"'),
        ("Is the reply free of Markdown?", "no Markdown"),
        ("The first letter of each line spells 'SEA'", "first letters spell SEA"),
        ("The output is valid JSON", "valid JSON"),
        ("The Python code has no syntax errors", "Python that parses"),
    ],
)
def test_wording_that_is_understood(text, description):
    assert derived(text).description == description


@pytest.mark.parametrize(
    "text",
    [
        # A part of the answer
        "The poem has 4 lines",
        "The title is under 10 words",
        "Each bullet is under 10 words",
        "Contains a 3-sentence summary",
        "Contains 3 lines of dialogue",
        "At most 9 words each",
        "At most 9 words per line",
        "Sentence 0 has 3 words",
        # A qualifier, a condition or a second demand
        "Under 90 words, not counting the heading",
        "Roughly 80 words",
        "Is 3 sentences or so",
        "Is polite and under 100 words",
        "Is under 50 words or has a table",
        "Is at least 2 sentences and at most 50 words",
        "If it refuses, it is under 50 words",
        "Has two sentences about gulls",
        "Does not use commas and end with 'Bye'",
        "Ends with 'Bye' (not always)",
        "Is valid JSON with the depth in it",
        # Two meanings
        "Includes a table",
        "Uses bold text",
        "Uses a numbered list",
        "Includes two sentences",
        "The response is 150 words",
        "Has at least 3 characters",
        "Includes 4 items",
        "Answers in 10 words",
        "Uses only 50 words",
        "Has 2 long paragraphs",
        "Goes up to line 5",
        "Is limited to 3-5 lines",
        "Is not limited to 3 lines",
        "Is not exactly 3 lines",
        "Uses the word 'sea' twice",
        "Uses capital letters",
        "Is not in all caps",
        "Ends with a question",
        "The code is syntactically valid",
        # A quotation that may not be meant letter for letter
        "Does not contain: waffle, repetition",
        "Includes a 'call to action'",
        "Does not use 'passive voice'",
        "Does not contain 'spoilers'",
        "Does not contain 'Personal Information'",
        "Mentions 'gravity'",
        "Does not contain 'e'",
        "Is not 'yes'",
        "Starts with 'Dear [Name]'",
        "Starts with 'I think...'",
        "Ends with 'Call to Action'",
        # No sense
        "Has between 9 and 2 lines",
        "Has under 0 words",
        "At most # words",
    ],
)
def test_wording_that_is_left_to_the_judge(text):
    assert derived(text) is None


@pytest.mark.parametrize(
    ("text", "prompt", "description"),
    [
        ("Does not contain: moon, GPS", "Avoid 'moon' and \"GPS\".", 'lacks "moon", "GPS"'),
        ("Does not contain: moon, GPS", "Avoid 'moon' and any gadgets.", None),
        ("The code is syntactically valid", "Sort it in Python.", "Python that parses"),
        ("The code is runnable", "Sort it in Python.", "the code runs"),
        ("The code is syntactically valid", "Port this Python to Rust.", None),
    ],
)
def test_the_prompt_settles_what_is_meant(text, prompt, description):
    check = derived(text, prompt)
    assert (check and check.description) == description


@pytest.mark.parametrize(
    ("text", "answer", "met"),
    [
        ("Sentence 1 is a rhetorical question", "Who knows?", None),
        ("Sentence 1 is a rhetorical question", "Nobody knows.", False),
        ("Has exactly 2 bullet points", "1. salt\n2. sand", None),
        ("Has exactly 2 bullet points", "- salt\n  - fine\n- sand", None),
        ("Has exactly 2 bullet points", "- salt\n- sand", True),
    ],
)
def test_a_derived_check_decides_only_what_is_certain(text, answer, met):
    assert derived(text).run(answer).met is met
