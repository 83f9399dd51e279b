"""Frames in, events out. Nothing here does I/O, starts a thread or reads a clock."""
