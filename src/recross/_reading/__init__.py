"""Files in, records out: the one reader behind every command."""
