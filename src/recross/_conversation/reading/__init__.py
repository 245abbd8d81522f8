"""Reading dialogues from files, in every layout that we know."""
