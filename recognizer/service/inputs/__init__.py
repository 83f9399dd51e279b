"""Where frames come from: a feed carries each source into the engine."""
