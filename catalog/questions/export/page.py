"""Writes one HTML file that holds the explorer, and a snapshot for it to ask.

The pages' own build is packed as it is. `frontend/src/export/unpack.ts` starts it.
"""

import gzip
import hashlib
import re
from base64 import b64encode
from html import escape
from pathlib import Path

import msgspec
from django.conf import settings

from catalog.questions.export.shapes import Snapshot

#: Letters of other scripts come from the reader's own fonts.
OTHER_FONTS = re.compile(r"@font-face\{[^}]*/inter-(?!latin-wght)[^}]*\}")
ASSET = re.compile(r'url\("\./(assets/[^"]+)"\)')
MEDIA_TYPES = {".woff2": "font/woff2", ".svg": "image/svg+xml"}
#: It runs only the code that it holds, and cannot reach the network.
POLICY = (
    "default-src 'none'; script-src 'sha256-{digest}' blob:; style-src 'unsafe-inline'; "
    "img-src data: blob:; font-src data:; connect-src data:; base-uri 'none'; form-action 'none'"
)
PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="{logo}">
</head>
<body>
<div id="app"></div>
<noscript>This lineage explorer needs JavaScript.</noscript>
<pre id="licences" hidden>{licences}</pre>
<script type="application/gzip" id="program">{program}</script>
<script type="application/gzip" id="snapshot">{snapshot}</script>
<script>{unpack}</script>
</body>
</html>
"""


def _packed(value: object) -> str:
    """Base64 has no character that could end its element."""
    return b64encode(gzip.compress(msgspec.json.encode(value), 6, mtime=0)).decode()


def _data_url(file: Path) -> str:
    return f"data:{MEDIA_TYPES[file.suffix]};base64,{b64encode(file.read_bytes()).decode()}"


def page(snapshot: Snapshot) -> str:
    build = Path(settings.STATICFILES_DIRS[0], "headwater")

    def read(name: str) -> str:
        return (build / name).read_text("utf-8")

    styles = ASSET.sub(
        lambda found: f'url("{_data_url(build / found[1])}")', OTHER_FONTS.sub("", read("app.css"))
    )
    modules = [(name, read(name)) for name in msgspec.json.decode(read("export-modules.json"))]
    unpack = read("unpack.js")
    return PAGE.format(
        policy=POLICY.format(digest=b64encode(hashlib.sha256(unpack.encode()).digest()).decode()),
        title=escape(snapshot.title),
        logo=_data_url(build / "logo.svg"),
        licences=escape(read("LICENSES.txt"), quote=False),
        program=_packed({"styles": styles, "modules": modules}),
        snapshot=_packed(snapshot),
        unpack=unpack,
    )
