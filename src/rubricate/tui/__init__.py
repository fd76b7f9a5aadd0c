"""The app: Textual screens and widgets."""
