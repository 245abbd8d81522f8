"""The debate study: what happens to a moral judgment when other models disagree."""
