"""Writing new probes and dialogues with a model, for a person to review."""
