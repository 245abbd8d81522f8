"""Searching for the one conversation that breaks a rule, confirming it, and keeping it as a regression test."""
