"""Power Query: runs M with no data, and gives each step as SQL."""
