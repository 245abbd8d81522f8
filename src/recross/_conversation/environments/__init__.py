"""Environments: the tools and the state that belong to one play of a dialogue."""
