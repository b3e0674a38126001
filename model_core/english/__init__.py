"""Facts of English that rewriting needs: closed word classes and inflection."""
