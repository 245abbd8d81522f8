"""Playing a study into a run folder."""
