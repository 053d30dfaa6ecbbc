"""Spark's configuration: its file format, a compute's own, and what the listener needs."""
