"""Criteria across a session: adding them, amending one everywhere, and how often each is met.

`adding`, `rates` and `suite_changes` are the rules, `queries` the SQL, and `changes` the writes.
"""
