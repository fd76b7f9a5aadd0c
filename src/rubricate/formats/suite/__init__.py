"""Suites: what a model is asked, and how its answers are graded.

`read.read_suite` reads one, in Rubricate's YAML (`native`), as rows (`prompt_rows`) or as a
promptfoo config (`promptfoo`). `lint.lint` lists its problems, `append.append_test` adds a test to
its file, and `schema` says what the file may hold.
"""
