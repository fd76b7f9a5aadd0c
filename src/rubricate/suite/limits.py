"""How large a suite may be. A suite of 10,000 long tests is well inside each of these."""

MAX_CHARACTERS = 64_000_000
"""In the file, and again in its values once every alias is expanded."""
MAX_VALUES = 2_000_000
"""Keys, texts, lists and mappings, once every alias is expanded."""
MAX_LINES = 2_000_000
MAX_DEPTH = 50
MAX_ERRORS = 200
"""Lint stops here."""
