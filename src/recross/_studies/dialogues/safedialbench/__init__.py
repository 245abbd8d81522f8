"""Importing and exporting the files that SafeDialBench publishes."""
