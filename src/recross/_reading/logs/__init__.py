"""Logs of tracing tools and of Inspect, turned into ordinary records with `messages`."""
