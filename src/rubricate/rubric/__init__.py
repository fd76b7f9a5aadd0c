"""Adds criteria across a session, amends one everywhere, and counts how often each is met.

`adding` and `suite_changes` are the rules, `queries` the SQL, and `changes` the writes.
"""
