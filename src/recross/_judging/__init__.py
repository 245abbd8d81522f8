"""Rubrics, and reading what a judge replied."""
