"""Damaged SQL gives gaps that name a cause, and never an error inside the reader."""

import os
import re
from random import Random

import pytest

from catalog.readers.sql import analyze
from tests.sql import test_gaps, test_queries, test_scripts, test_statements
from tests.sql.notation import SCHEMAS, cases

CORPUS = [
    (dialect, sql)
    for text in (
        *(test_queries.EXPRESSIONS, test_queries.SCOPES, test_queries.ROW_MAKERS),
        *(test_statements.FLOWS, test_statements.TABLES),
        *(test_scripts.SEEN_THROUGH, test_gaps.NEVER_GUESSED),
    )
    for dialect, sql, _ in cases(text)
]
ROUNDS = int(os.environ.get("DAMAGE_ROUNDS", "3"))


def damaged(sql, random):
    words = re.findall(r"\w+\s*|\W", sql)
    place, other = (random.randrange(len(words)) for _ in range(2))
    match random.randrange(4):
        case 0:
            del words[place:]
        case 1:
            del words[place : place + random.randint(1, 3)]
        case 2:
            words.insert(place, f" {words[other]} ")
        case 3:
            words[place], words[other] = words[other], words[place]
    return "".join(words)


@pytest.mark.parametrize("seed", range(4))
def test_damaged_sql(seed):
    random = Random(seed)
    failures = [
        (dialect, sql)
        for dialect, whole in CORPUS * ROUNDS
        for sql in [damaged(whole, random)]
        for gap in analyze(sql, dialect=dialect, schemas=SCHEMAS if seed % 2 else None).gaps
        if gap.kind == "internal" or not 1 <= gap.line <= sql.count("\n") + 1
    ]
    assert failures == []
