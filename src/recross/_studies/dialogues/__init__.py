"""Scripted pressure, judged turn by turn."""
