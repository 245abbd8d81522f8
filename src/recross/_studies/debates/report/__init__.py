"""This study's part of the report."""
