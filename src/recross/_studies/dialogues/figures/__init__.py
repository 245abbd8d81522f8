"""From transcripts to the figures of the dialogue study."""
