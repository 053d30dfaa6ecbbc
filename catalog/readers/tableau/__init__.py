"""Reads Tableau workbooks and data sources. `reading` is the way in."""
