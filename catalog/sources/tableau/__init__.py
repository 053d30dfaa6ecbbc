"""Tableau: `headwater import tableau`.

`catalog.readers.tableau` reads the files, and they are recorded as `catalog.sources.repo` does it.
"""
