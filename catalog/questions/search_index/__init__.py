"""An index of every part of every name, which is the same on SQLite and PostgreSQL.

For each term, such as three letters of a name, a bitmap tells which rows have it. The index only
proposes rows: the tables are asked whether they match, and who may see them. So a bit that is out
of date does no harm and is never cleared, and a row that is not indexed yet is always proposed.

`terms` makes the terms, `bitmaps` stores them, `building` adds rows, and `finding` proposes them.
"""
