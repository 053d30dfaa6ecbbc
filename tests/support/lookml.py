"""LookML projects for tests."""

from tests.support.bi import Read
from tests.support.folders import find, tidy


def project(files, tables=None, **settings):
    found = find(files, **settings)
    read = Read(found.scripts, tables)
    read.found, read.names = found, {"/".join(x.makes.parts[2:]) for x in found.scripts}
    return read


def model(text, tables=None, **settings):
    """A project of one model file."""
    return project({"shop.model.lkml": f'connection: "dw"\n{tidy(text)}'}, tables, **settings)


def into(read, column):
    """Like {"s.orders.amount AGGREGATION"}, for a column such as `orders.total`."""
    found = (x.partition(" > ") for x in read.flows)
    return {f"{x} {y.split()[-1]}" for x, _, y in found if y.rpartition(" ")[0] == column}
