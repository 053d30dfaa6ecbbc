"""The overview: lineage with no anchor, counted by schema. `graph.py` is where it starts."""
