"""Makes many varied training streams out of a few examples. It serves every method."""
