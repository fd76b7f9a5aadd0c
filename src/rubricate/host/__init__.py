"""The user's machine: files, config, clipboard, editor and git."""
