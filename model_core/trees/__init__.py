"""Dependency trees with exactly one root, over batches of arc scores.

Every function takes `scores[batch, dependent, head]` of shape [B, N + 1, N + 1], where position 0
is the root, and `lengths` of shape [B], which counts words. Row 0, the diagonal and the padding
never affect a result. Heads come back as [B, N + 1], with 0 at position 0 and in the padding.
"""
