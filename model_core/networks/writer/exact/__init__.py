"""The writer on a CPU: calls of equal shapes, so that no result depends on its batch."""
