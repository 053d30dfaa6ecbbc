"""Tests of the API in this process. They run once on SQLite, and once on PostgreSQL."""

import pytest

from catalog import people
from tests.service.caller import Caller


@pytest.fixture
def api(db):
    """An administrator."""
    return Caller(people.add_user("root", is_admin=True))


@pytest.fixture
def new_user(db):
    """`new_user("BROWSE dw.sales", ...)` is a user with just these grants."""
    made = []

    def add(*grants):
        made.append(Caller(people.add_user(f"user{len(made)}")))
        for grant in grants:
            made[-1].grant(*grant.split(" ", 1))
        return made[-1]

    return add
