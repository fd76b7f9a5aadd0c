"""Holds the pure rules by which an answer is graded.

`graded.grade` turns a result's record into verdicts and scores. `judge_prompt` and `judge_reply`
are what a judge is sent and how its reply is read.
"""
