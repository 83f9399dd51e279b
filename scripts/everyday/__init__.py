"""The build of the shipped model."""
