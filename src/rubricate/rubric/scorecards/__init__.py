"""Scores from 1 to 10: `files` loads a file, `jobs` has it scored, and `report` sums it up."""
