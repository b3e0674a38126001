"""The experiments of the two papers, one command for each table."""
