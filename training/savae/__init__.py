"""Training of the Syntax-Aware VAE."""
