"""Superset: `headwater import superset`.

`catalog.readers.superset` reads the files, and they are recorded as `catalog.sources.repo` does it.
"""
