"""How large a suite may be.

A suite of 10,000 long tests is well inside each of them.
"""

MAX_CHARACTERS = 64_000_000
"""They are counted in the file, and again in its values once every alias is expanded."""
MAX_VALUES = 2_000_000
"""Keys, texts, lists and mappings are counted, once every alias is expanded."""
MAX_SEPARATORS = 3_000_000
"""Commas, colons and list dashes. Counting them is instant, where counting values takes seconds."""
MAX_TESTS = 200_000
"""These are tests from rows, or from multiplying prompts by variables."""
MAX_LINES = 2_000_000
MAX_DEPTH = 50
MAX_ERRORS = 200
"""Lint stops here."""


def separators(text: str) -> int:
    return sum(map(text.count, (",", ":", "- ")))


def written_values(text: str) -> int:
    """Estimate at once how many values YAML holds: a key brings two, and a list's dash one."""
    keys = text.count(": ") + text.count(":\n")
    return 2 * keys + text.count("- ")
