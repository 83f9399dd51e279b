"""Where messages and frames go: ZeroMQ, web clients, OSC and files."""
