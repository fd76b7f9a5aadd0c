"""What is asked: reading and linting suites."""
