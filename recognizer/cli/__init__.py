"""The `recognizer` command."""
