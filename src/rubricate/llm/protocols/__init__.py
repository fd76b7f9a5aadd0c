"""The three wire formats: what to send, and how to read what comes back."""
