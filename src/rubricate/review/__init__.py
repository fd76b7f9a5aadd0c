"""Reviewing a diff: its parts, what engines report, and where that lies in the code."""
