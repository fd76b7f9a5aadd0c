"""One streaming call over every provider."""
