"""How far a judge can be trusted, and what a model really scores."""
