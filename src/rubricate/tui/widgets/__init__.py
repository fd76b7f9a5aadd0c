"""Widgets. None of them parses markup, so any text is safe to hand over."""
