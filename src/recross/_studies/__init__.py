"""One folder for each study, holding all that is particular to it."""
