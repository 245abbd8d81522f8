"""The one way to a model: key, journal, limits, retries."""
