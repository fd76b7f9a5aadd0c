"""What screens, terminal output and reports say, apart from how each is drawn."""
