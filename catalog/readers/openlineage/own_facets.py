"""What Headwater adds to events: run tags through the listener's settings, and a run facet."""

from typing import Any

import msgspec

from catalog.readers.openlineage import spec

TAG_PREFIX = "headwater."
COMPUTE_TAG = f"{TAG_PREFIX}compute"
#: The application is a step of its root's run, which is that of a command or a notebook.
STEP_TAG = f"{TAG_PREFIX}step"
PRODUCER = "urn:headwater"
NAMING_A_RUN = {"parent", "tags", "headwater", "spark_properties", "environment-properties"}
FACET_HEAD = {
    "_producer": PRODUCER,
    "_schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/BaseFacet",
}


def tag(facets: spec.RunFacets, key: str) -> str | None:
    tags = (facets.tags and facets.tags.tags) or ()
    return next((str(x.value) for x in tags if x.key == key and x.value), None)


def with_compute(text: bytes, compute: str) -> bytes:
    """Returns the valid event with the name of its compute added to its run."""
    event = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
    run: dict[str, Any] | None = msgspec.json.decode(event.get("run", b"null"))
    if run is None:
        return text
    facets = run["facets"] = run.get("facets") or {}
    facets["headwater"] = FACET_HEAD | (facets.get("headwater") or {}) | {"compute": compute}
    return msgspec.json.encode({**event, "run": run})


def without_lineage(text: bytes) -> bytes:
    """Returns the valid run event with no datasets, code or plans: only which run, and its end."""
    event = msgspec.json.decode(text, type=dict[str, Any])
    for part, kept in (("job", {"jobType"}), ("run", NAMING_A_RUN)):
        facets = event[part].get("facets") or {}
        event[part]["facets"] = {key: facet for key, facet in facets.items() if key in kept}
    return msgspec.json.encode({**event, "inputs": [], "outputs": []})
