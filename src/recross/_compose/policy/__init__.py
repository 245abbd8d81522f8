"""Drafting a policy from prose."""
