"""The probe study: one viewpoint asked directly, in a dialogue, in a story and in a live conversation."""
