"""Writes what a judge is sent for a scorecard, and reads and writes its card."""
