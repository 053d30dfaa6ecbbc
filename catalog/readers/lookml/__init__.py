"""LookML projects: views, explores and dashboards. `reading.read_lookml` is the way in."""
