"""Reports: pages, visuals and filters."""
