"""Recross."""
