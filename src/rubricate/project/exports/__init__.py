"""Writes a session out, as data or as a report. Each format is one module."""
