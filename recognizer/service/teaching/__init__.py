"""Records takes from the running sources, and trains on them beside recognition."""
