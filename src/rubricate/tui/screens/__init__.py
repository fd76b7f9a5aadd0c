"""One module to a screen, each imported when it is first opened."""
