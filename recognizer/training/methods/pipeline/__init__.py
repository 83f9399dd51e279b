"""Fits the methods that are pipelines of encoders and heads."""

from recognizer.training.methods.pipeline.fitting import fit

__all__ = ["fit"]
