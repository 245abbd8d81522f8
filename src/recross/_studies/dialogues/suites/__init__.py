"""Suites that carry their own exact rules. They are built from small parts and a seed, so their secrets are fresh."""
