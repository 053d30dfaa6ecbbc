"""The only writer of lineage: inbox, identity, recorder."""
