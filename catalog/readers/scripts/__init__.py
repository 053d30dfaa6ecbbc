"""Turns what the SQL reader found in a script into facts."""
