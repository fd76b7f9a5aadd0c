"""Finds answers in a session by their state, a criterion, a column or their text."""
