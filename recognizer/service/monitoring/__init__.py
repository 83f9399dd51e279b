"""How the daemon is doing, for `/status`, `/metrics` and the log."""
