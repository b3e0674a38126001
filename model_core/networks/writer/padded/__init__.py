"""The writer on a GPU: large padded calls, and only small arrays for the host."""
