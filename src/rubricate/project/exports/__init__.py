"""Writes a session out, as data or as a report."""

FORMATS = ("json", "csv", "markdown", "html", "junit", "suite", "pairs", "rows")
"""Their names alone, so that a command can list them without loading any."""
