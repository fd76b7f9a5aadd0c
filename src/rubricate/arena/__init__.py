"""Vetting models by hand: voting on their answers, and ranking them.

`rounds` sets answers side by side, `voting` chooses pairs and records votes, `jobs` has a judge
vote, `ratings` fits the ratings, `leaderboard` decides whose votes count, and `report` words it.
"""
