"""The on-disk format of trained models."""
