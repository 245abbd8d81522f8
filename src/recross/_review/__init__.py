"""The local page for browsing and labelling transcripts."""
