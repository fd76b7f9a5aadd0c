"""People's notes on answers and steps, and the named failures that they are grouped into.

`note`, `groups` and `proposal` are the rules, `queries` the SQL, and `changes` the writes.
"""
