"""Finds the secrets in a conversation, and hides them in whatever leaves the machine."""
