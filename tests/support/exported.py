"""Reads an exported file."""

import gzip
import json
import re
from base64 import b64decode


def _parts(page):
    found = re.findall(r'<script type="application/gzip" id="(\w+)">([^<]*)', page)
    return {name: gzip.decompress(b64decode(packed)).decode() for name, packed in found}


def snapshot_in(page):
    return json.loads(_parts(page)["snapshot"])


def all_text_in(page):
    """With what is compressed, and without the base64 of it, in which any short word may occur."""
    return re.sub(r"[\w+/]{200,}", "", page + "".join(_parts(page).values())).lower()
