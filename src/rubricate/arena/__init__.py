"""Vetting models by hand: chatting with several, voting on their answers, and ranking them.

`chat` stores typed prompts, `voting` chooses pairs and records votes, `jobs` has a judge vote,
`ratings` fits the ratings, `leaderboard` decides whose votes count, and `report` words the result.
"""
