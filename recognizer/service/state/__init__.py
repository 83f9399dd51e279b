"""What the daemon keeps on disk: its models, and what was last chosen over REST."""
