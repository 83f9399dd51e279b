"""The shipped model and its card. Data only."""
