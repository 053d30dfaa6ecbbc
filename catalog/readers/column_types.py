"""Tools spell one type differently: `int4` and `integer`, `varchar` and `character varying(80)`."""

import re

SYNONYMS = {
    "int": "integer",
    "int2": "smallint",
    "int4": "integer",
    "int8": "bigint",
    "float4": "real",
    "float8": "double precision",
    "bool": "boolean",
    "decimal": "numeric",
    "varchar": "character varying",
    "char": "character",
    "bpchar": "character",
    "time": "time without time zone",
    "timetz": "time with time zone",
    "timestamp": "timestamp without time zone",
    "timestamptz": "timestamp with time zone",
}
SIZE = re.compile(r"\([\d,\s]+\)")


def _parts(text: str) -> tuple[str, list[str]]:
    name = " ".join(SIZE.sub("", text.lower()).split())
    # PostgreSQL's own name for `integer[]` is `_int4`.
    element = name.removeprefix("_").removesuffix("[]")
    sizes = ["".join(size.split()) for size in SIZE.findall(text)]
    return SYNONYMS.get(element, element) + "[]" * (element != name), sizes


def restates(new: str | None, old: str | None) -> bool:
    """Whether `new` says no more than `old`."""
    if not new or new == old:
        return True
    (name, sizes), (old_name, old_sizes) = _parts(new), _parts(old or "")
    return name == old_name and sizes in ([], old_sizes)
