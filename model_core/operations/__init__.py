"""From a request to its reply, for the server, the command line and the Python interface."""
