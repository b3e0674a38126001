"""Training of the parser and its segmenter."""
