"""The jobs. Each runs the same with or without the app."""
