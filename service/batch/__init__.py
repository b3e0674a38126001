"""`syntagma parse`: files in, CoNLL-U or JSON lines out, in order and in bounded memory."""
