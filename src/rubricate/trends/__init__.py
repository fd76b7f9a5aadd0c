"""Each failure's rate over a project's sessions, and whether it has changed beyond chance.

`points` and `changes` hold the rules, `queries` counts the verdicts, and `report` words the result.
"""
