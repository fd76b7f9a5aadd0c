"""Grade language models by hand, with a judge model's help. No Python name here is public."""
