"""Arrays in, intervals out. Nothing here knows about models or files."""
