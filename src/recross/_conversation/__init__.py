"""One conversation with a tested model: its case, its step, its tools and its user. Studies build on this."""
