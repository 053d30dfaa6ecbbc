"""The REST API. A route parses, calls one function of `graph` or `ingest`, and presents."""
