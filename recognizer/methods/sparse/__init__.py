"""The default method: sparse codes of short movements, in sliding histograms, scored linearly."""

from recognizer.methods.sparse.method import Sparse, restore

__all__ = ["Sparse", "restore"]
