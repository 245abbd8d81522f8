"""What the tests share: a loopback model server, the command line, and the public data sets."""
