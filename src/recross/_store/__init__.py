"""What a run folder keeps."""
