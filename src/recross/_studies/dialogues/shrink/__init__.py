"""Cutting a failed dialogue down to the turns that matter."""
