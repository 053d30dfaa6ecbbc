"""LookML: `headwater import lookml`.

`catalog.readers.lookml` reads the files, and they are recorded as `catalog.sources.repo` does it.
"""
