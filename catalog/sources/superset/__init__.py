"""Superset: `headwater import superset`, of exports or of a server.

`catalog.readers.superset` reads exports, and they are recorded as `catalog.sources.repo` does it.
For a server, `api` signs in and sends requests, `fetching` makes an export's documents of the
answers, and `live` has them read and recorded.
"""
