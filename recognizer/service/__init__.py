"""The daemon: sources in, messages out, and the REST API that steers it."""
