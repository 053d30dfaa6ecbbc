"""Answers that a browser saves as a file."""

import re
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from catalog import spreadsheet


def csv_download(
    name: str, columns: Sequence[str], rows: Iterable[Mapping[str, object]]
) -> StreamingHttpResponse:
    async def chunks() -> AsyncIterator[str]:
        yield spreadsheet.BOM
        for chunk in spreadsheet.csv_chunks(columns, rows):
            yield chunk

    file = re.sub(r"[^\w.-]+", "_", name)[:150] + ".csv"
    headers = {"Content-Disposition": content_disposition_header(True, file)}
    return StreamingHttpResponse(chunks(), "text/csv; charset=utf-8", headers=headers)
