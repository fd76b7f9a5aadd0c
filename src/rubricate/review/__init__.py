"""Reviewing a diff with several engines.

`start` stores a review, `jobs` runs it, `findings` merges what the engines report, and `report`
words the outcome. `recheck` looks at the code again after a fix.
"""
