"""Models that run in this process. Torch and transformers are imported only when weights are first needed."""
