"""Removes a junk dataset or process, and undoes that.

`planning` decides what a removal covers and who may make it, and `effects` words what it did. A
preview is the removal itself, rolled back. `catalog.ingest.removals` moves the evidence.
"""
