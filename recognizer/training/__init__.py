"""Makes models from examples, and measures them."""
