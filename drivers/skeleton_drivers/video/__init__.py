"""Skeletons from an ordinary camera or a video file. Most of it needs the extra `video`."""
