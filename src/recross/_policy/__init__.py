"""A product's policy: its rules, the checks that decide them, and the verdicts."""
