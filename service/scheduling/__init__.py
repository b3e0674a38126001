"""Sharing a worker's compute threads, and its batches, among requests."""
