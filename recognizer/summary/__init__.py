"""Counts of actions and time in each posture, by day and hour, for a study."""
