"""Live sources: depth sensors, and frames that come over the network."""
