"""Scorers, and the stage that applies them to any transcript."""
