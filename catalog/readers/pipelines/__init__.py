"""Column lineage from pipeline definitions, which are only ever read, never run."""
