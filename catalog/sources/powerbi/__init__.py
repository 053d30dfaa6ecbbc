"""Power BI: `headwater import powerbi`.

`catalog.readers.powerbi` reads the files, and they are recorded as `catalog.sources.repo` does it.
"""
