"""Fits the `sparse` method."""

from recognizer.training.methods.sparse.fitting import fit

__all__ = ["fit"]
