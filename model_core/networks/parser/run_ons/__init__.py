"""A second look, with the parser's states, at text whose sentences have no final marks."""
