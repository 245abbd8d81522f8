"""The studies. They share calls and records, not control flow."""
