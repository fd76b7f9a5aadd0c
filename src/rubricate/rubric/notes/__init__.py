"""Keeps people's notes on answers and steps, and the named failures that they are grouped into.

`groups` and `proposal` are the rules, `queries` the SQL, and `changes` the marks to store.
"""
