"""Scores from 1 to 10 for a conversation: what a judge is sent, and what its reply comes to."""
