"""Answers questions about lineage, for a caller and as of a moment."""
