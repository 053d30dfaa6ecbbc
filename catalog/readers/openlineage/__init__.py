"""Reads OpenLineage events."""

from catalog.readers.openlineage.events import read_event

__all__ = ["read_event"]
