"""Recognises what each person in front of a skeleton sensor is doing, as it happens."""
