"""A thin file per command. Heavy modules are imported inside the commands, to keep --help quick."""
