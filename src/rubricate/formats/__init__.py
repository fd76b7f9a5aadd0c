"""Reads and writes the files that people and other tools make: suites, logs and tables."""
