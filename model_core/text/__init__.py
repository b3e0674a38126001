"""Documents, their files and drawings, CoNLL-U and tag sets."""
