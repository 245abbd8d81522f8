"""Scripted agents with planted weaknesses, on which the search is measured. They are no models."""
