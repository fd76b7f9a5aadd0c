"""How an answer is graded: checks, the judge, verdicts and scores."""
