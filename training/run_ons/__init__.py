"""Training the network that parts sentences which run into each other."""
