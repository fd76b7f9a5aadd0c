"""Scores from 1 to 10 for a conversation.

`files` loads a file, `jobs` asks the judges, `card` works out a card as it stands, and `report`
and `card_lines` word it.
"""
