"""Refusals that REST tells apart by their status."""

from skeleton_drivers import InputError


class MissingError(InputError):
    """There is nothing of that name."""


class ConflictError(InputError):
    """The request is sound, but not as things stand."""
