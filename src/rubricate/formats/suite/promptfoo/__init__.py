"""promptfoo's configs, read as data: nothing in them is run or called."""
