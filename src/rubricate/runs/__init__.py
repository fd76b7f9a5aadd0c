"""Answers a suite, judges the answers, and records people's verdicts on them.

`start` stores a session, `jobs` finishes it, `marks` records a person's word, and `report` and
`criteria_lines` word the outcome.
"""
