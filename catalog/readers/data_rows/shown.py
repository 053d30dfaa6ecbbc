"""Takes rows out of a file that is only shown. It need not parse afterwards, so doubt removes."""

import re

from catalog.readers.data_rows import without_rows

LEFT_OUT = "…"
COPIED_ROWS = re.compile(
    r"(\bfrom\s+stdin\b[^\n]*\n|^begindata\b[^\n]*\n)(.*?)(?=^\\\.$|\Z)", re.I | re.M | re.S
)
# VALUES holds rows unless it starts with a variable or a column. It ends where its statement does.
# Quotes are not followed, as one that is not closed may be the very gap.
LISTED_ROWS = re.compile(
    r"""((?<![.\w])values\s*\()
    (?!\s*(?:[@:$%{?)`]|select\b|(?!null|default|true|false)[a-z_]\w*(?:\s*[,)]|[. ][a-z_"])))
    (.*?)
    (?=\)[\s)]{0,99};[ \t]*(?:$|--) | \)\s*\)\s*(?:as\s+)?\w+\s*\( | \Z
      |\);?(?:\s*"{3}|"\)*[ \t]*$)
      |\)[ \t]*\n\s*(?:insert|select|update|delete|merge|create|alter|drop|set|go|end|on|when|\))
       (?![\w']))""",
    re.I | re.M | re.S | re.X,
)


def code_without_rows(text: str) -> str:
    text = COPIED_ROWS.sub(_without_rows, text)
    return LISTED_ROWS.sub(_without_rows, without_rows(text, is_whole=False))


def _without_rows(found: re.Match[str]) -> str:
    return found[1] + LEFT_OUT + "\n" * found[2].count("\n")
