"""Documents, tokenization, CoNLL-U and tag sets."""
