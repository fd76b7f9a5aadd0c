"""Gives scores from 1 to 10: `files` loads a file, `jobs` scores it, and `report` sums it up."""
