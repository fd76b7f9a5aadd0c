"""How far a judge can be trusted, and what a model really scores.

`audit` draws blind labels, `triage` finds the verdicts to review, `measure` works out a
calibration, `compare` sets models side by side, and the report modules word the figures.
"""
