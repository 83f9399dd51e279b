"""Errors that a user can put right. Their text names the file, line or cause."""


class InputError(ValueError):
    """Something that the user gave cannot be used: a file, a frame, a model or an option."""
