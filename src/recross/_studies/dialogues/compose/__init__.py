"""Writing new dialogues for a product and its rules."""
