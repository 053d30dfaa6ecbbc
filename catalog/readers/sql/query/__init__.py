"""Resolves the columns of a query, all in one pass."""
