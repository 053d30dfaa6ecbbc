"""A .pbit or a .pbix: a zip file with a model, a report or both."""

import io
import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from catalog.facts import BadInputError
from catalog.readers.archives import unpack
from catalog.readers.powerbi.definitions import model_of, objects, read_bim, text
from catalog.readers.powerbi.m.connectors import settings_in
from catalog.readers.powerbi.m.syntax import section_members
from catalog.readers.powerbi.model import Model
from catalog.readers.powerbi.pbix import SAVE_AS_PROJECT, stored_model
from catalog.readers.powerbi.reports.layout import PARTS, Report, newer_report, older_report
from catalog.readers.repo.documents import mapping, read_document
from catalog.readers.repo.folder import Folder
from catalog.text.encoding import decode_text

WANTED = rf"^(?:DataModelSchema|DataModel|DataMashup|Connections|Report/Layout|Report/{PARTS})$"
SECTION = re.compile(r"^Formulas/Section1\.m$", re.IGNORECASE)
#: Of the model and the older report, which have no byte-order mark.
ENCODING = "utf-16-le"
MAX_SECTION_BYTES = 50_000_000


class Package(NamedTuple):
    model: Model | None
    report: Report | None
    #: The name of the model that the report is connected to, if it has none of its own.
    connected_to: str


def model_named_in(connection_string: str) -> str:
    return settings_in(connection_string).get("initial catalog", "")


def _mashup_queries(data: bytes) -> dict[str, str]:
    """After a version and a length comes another zip file."""
    inner = io.BytesIO(data[8 : 8 + int.from_bytes(data[4:8], "little")])
    sections = unpack("Its DataMashup", inner, SECTION, MAX_SECTION_BYTES).values()
    return {k: x for own in sections for k, x in section_members(decode_text(own).text).items()}


def _report(members: Mapping[str, bytes], path: str) -> Report | None:
    if "report/layout" in members:
        return older_report(
            decode_text(members["report/layout"], ENCODING).text, path, has_lines=False
        )
    parts = {
        name.removeprefix("report/"): mapping(read_document(decode_text(data).text, name))
        for name, data in members.items()
        if name.startswith("report/")
    }
    return newer_report(parts, dict.fromkeys(parts, path)) if parts else None


def read_package(folder: Folder, path: str) -> Package:
    members = {name.lower(): x for name, x in folder.members(path, WANTED).items()}
    name, model, connected_to = posixpath.splitext(posixpath.basename(path))[0], None, ""
    if "datamodelschema" in members:
        database = read_bim(decode_text(members["datamodelschema"], ENCODING).text, has_lines=False)
        model = model_of(name, path, [database["model"]])
    elif "datamodel" in members:
        model = model_of(name, path, [stored_model(members["datamodel"])])
    elif "connections" in members:
        listing = mapping(read_document(decode_text(members["connections"]).text, ".json"))
        strings = (text(x.get("ConnectionString")) for x in objects(listing, "Connections"))
        connected_to = next(filter(None, map(model_named_in, strings)), "")
    if not (model or connected_to):
        raise BadInputError(f"It has no model, and no connection to one. {SAVE_AS_PROJECT}")
    partitions = (x for table in model.tables.values() for x in table.partitions) if model else ()
    if model and "datamashup" in members and any(x.kind == "query" for x in partitions):
        model.expressions |= _mashup_queries(members["datamashup"])
    return Package(model, _report(members, path), connected_to)
