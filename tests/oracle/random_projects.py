"""Random projects that PostgreSQL can build, and random changes to them.

A change edits text blindly, so only the database knows whether it breaks anything.
"""

import random
import re

import psycopg

#: Few, so that tables share names of columns, and a name can become ambiguous.
NAMES = ("amount", "buyer", "cost", "day_no", "fee", "grade", "height", "item", "kind_no", "lot")
NAME = re.compile(rf"\b(?:{'|'.join(NAMES)})\b")
SCHEMAS = "CREATE SCHEMA raw; CREATE SCHEMA dw"
MIGRATION = "migrations/V1__change.sql"


def columns_of(connection, table):
    return [x.name for x in connection.execute(f"SELECT * FROM {table} LIMIT 0").description]


class Project:
    """`files` are in the order in which they run. Each is tried, and kept if it is accepted."""

    def __init__(self, seed, connection):
        self._random, self._connection = random.Random(seed), connection
        self.files, self.tables, self.declared = {}, {}, []
        with connection.transaction(force_rollback=True):
            connection.execute(SCHEMAS)
            for number in range(3):
                self._declare(f"raw.t{number}", self._some(NAMES, 2, 3))
            for number in range(14):
                self._random.choice([self._model, self._model, self._job])(number)

    def _some(self, names, least, most):
        return self._random.sample(list(names), min(len(names), self._random.randint(least, most)))

    def _add(self, file, sql, table=None):
        try:
            with self._connection.transaction():
                self._connection.execute(sql)
                call(self._connection, sql)
        except psycopg.Error:
            return
        self.files[file] = sql
        if table:
            self.tables[table] = columns_of(self._connection, table)

    def _declare(self, table, names):
        columns = ",\n".join(f"  {x} BIGINT" for x in dict.fromkeys(["id", *names]))
        self._add(f"tables/{table}.sql", f"CREATE TABLE {table} (\n{columns}\n);", table)
        self.declared.append(table)

    def _query(self):
        pick = self._random.choice
        a, b = pick(list(self.tables)), pick(list(self.tables))
        x, y, z = (pick([c for c in self.tables[t] if c != "id"] or ["id"]) for t in (a, a, b))
        alike = pick([t for t, own in self.tables.items() if len(own) == len(self.tables[a])])
        listed, new = ",\n  ".join(self._some(self.tables[a], 2, 4)), pick(NAMES)
        return pick(
            [
                f"SELECT\n  {listed}\nFROM {a}",
                f"SELECT\n  id,\n  {x} * 2 + {y} AS {new}\nFROM {a} WHERE {y} > 0",
                f"SELECT * FROM {a}",
                f"SELECT s.*,\n  s.{x} + 1 AS {new}\nFROM {a} s",
                f"SELECT * FROM {a} ORDER BY {x}",
                f"WITH c AS (SELECT * FROM {a})\nSELECT\n  {listed}\nFROM c",
                f"WITH idle AS (SELECT {z} FROM {b})\nSELECT\n  {listed}\nFROM {a}",
                f"WITH c (k, v) AS (SELECT * FROM {a})\nSELECT\n  k AS id,\n  v AS {new}\nFROM c",
                f"SELECT\n  l.id,\n  l.{x},\n  r.{z} AS {new}\n"
                f"FROM {a} l JOIN {b} r ON r.id = l.id",
                f"SELECT\n  l.id,\n  {x},\n  {z}\nFROM {a} l LEFT JOIN {b} r ON r.id = l.id",
                f"SELECT * FROM {a} l JOIN {b} r USING (id)",
                f"SELECT\n  id,\n  {z}\nFROM (SELECT * FROM {a} l JOIN {b} r USING (id)) s",
                f"SELECT * FROM {a}\nUNION ALL SELECT * FROM {alike}",
                f"SELECT * FROM {a}\nEXCEPT SELECT * FROM {alike} WHERE id < 0",
                f"SELECT id, {x} FROM {a}\nUNION SELECT id, {z} FROM {b}",
                f"SELECT\n  {listed}\nFROM {a} l "
                f"WHERE EXISTS (SELECT 1 FROM {b} r WHERE r.{z} > 0)",
                f"SELECT\n  id,\n  (SELECT max({z}) FROM {b} r) AS {new}\nFROM {a} l",
                f"SELECT\n  id,\n  count(*) AS {new}\nFROM {a} GROUP BY 1 HAVING min({x}) > 0",
                f"SELECT\n  id,\n  rank() OVER (PARTITION BY {x} ORDER BY {y}) AS {new}\nFROM {a}",
            ]
        )

    def _model(self, number):
        table, kind = f"dw.m{number}", self._random.choice(["VIEW", "TABLE"])
        self._add(f"models/m{number}.sql", f"CREATE {kind} {table} AS\n{self._query()};", table)

    def _job(self, number):
        pick, target = self._random.choice, f"dw.j{number}"
        source = pick(list(self.tables))
        self._declare(target, self.tables[source])
        own = self.tables[target]
        x, y, z = pick(own[1:] or own), pick(own), pick(self.tables[source])
        insert = f"INSERT INTO {target} (id, {x})\nSELECT id, {z} FROM {source};"
        sql = pick(
            [
                insert,
                f"INSERT INTO {target} SELECT * FROM {source};",
                f"INSERT INTO {target} ({', '.join(own)}) SELECT * FROM {source};",
                f"INSERT INTO {target} ({x}) SELECT count(*) FROM {source};",
                f"INSERT INTO {target} (id, {x}) VALUES (1, 7);",
                f"UPDATE {target} SET {x} = 0 WHERE {y} > 0;",
                f"UPDATE {target} t SET {x} = s.{z} FROM {source} s WHERE s.id = t.id;",
                f"DELETE FROM {target} WHERE {x} IN (SELECT s.{z} FROM {source} s);",
                f"MERGE INTO {target} t USING {source} s ON s.id = t.id\n"
                f"WHEN MATCHED THEN UPDATE SET {x} = 1\n"
                f"WHEN NOT MATCHED THEN INSERT (id, {x}) VALUES (s.id, s.{z});",
                f"CREATE TEMP TABLE w{number} AS SELECT * FROM {source};\n"
                f"INSERT INTO {target} ({x}) SELECT {z} FROM w{number};\nDROP TABLE w{number};",
                f"CREATE OR REPLACE PROCEDURE dw.p{number}() LANGUAGE plpgsql AS $$\n"
                f"BEGIN\n{insert}\nEND $$;",
                f"SELECT {z} FROM {source} WHERE id > 0;",
            ]
        )
        self._add(f"jobs/j{number}.sql", sql)
        if self._random.random() < 0.2:
            self._add(f"indexes/j{number}.sql", f"CREATE INDEX ON {target} ({x});")


def call(connection, sql):
    """PostgreSQL looks into a procedure only when it runs."""
    for name in re.findall(r"PROCEDURE (\S+)\(", sql):
        connection.execute(f"CALL {name}()")


class Changes:
    """Each method gives the files of the changed project, in the order in which they run."""

    def __init__(self, seed, project):
        self._random, self._project = random.Random(seed), project

    def next(self):
        files = self._project.files
        if self._random.random() < 0.25:
            return self._migration(files)
        edits = [self._drop_line, self._drop_line, self._swap_name, self._add_column, self._reorder]
        edits += [self._rename_in_file, self._rename_everywhere, self._misspell, self._tidy]
        edits += [self._delete_file, self._move_file, self._rename_table, self._drop_everywhere]
        while files == self._project.files or self._random.random() < 0.25:
            files = self._random.choice(edits)(files)
        return files

    def _replace(self, files, pattern, new):
        """One match in one file."""
        found = [(x, y) for x, sql in files.items() for y in re.finditer(pattern, sql)]
        if not found:
            return files
        file, match = self._random.choice(found)
        return files | {
            file: files[file][: match.start()] + new(match) + files[file][match.end() :]
        }

    def _drop_line(self, files):
        return self._replace(files, r",\n  [^\n]*?(?=,?\n)", lambda _: "")

    def _drop_everywhere(self, files):
        line = re.compile(rf",\n  [^\n]*\b{self._random.choice(NAMES)}\b[^\n]*?(?=,?\n)")
        return {file: line.sub("", sql) for file, sql in files.items()}

    def _swap_name(self, files):
        return self._replace(files, NAME, lambda _: self._random.choice(NAMES))

    def _misspell(self, files):
        return self._replace(files, NAME, lambda x: x[0] + "x")

    def _add_column(self, files):
        new = self._random.choice([*NAMES, "fresh", "fresh"])

        def added(line):
            return line[0] + (f",\n  {new} BIGINT" if "BIGINT" in line[0] else f",\n  5 AS {new}")

        return self._replace(files, r"\n  [^\n]*?(?=,?\n)", added)

    def _reorder(self, files):
        pair = r"\n(  [^\n]*),\n(  [^\n]*?)(?=,?\n)"
        return self._replace(files, pair, lambda x: f"\n{x[2]},\n{x[1]}")

    def _rename_in_file(self, files):
        file, old = self._random.choice(list(files)), self._random.choice(NAMES)
        return files | {file: re.sub(rf"\b{old}\b", f"{old}_v2", files[file])}

    def _rename_everywhere(self, files, old=None):
        old = old or self._random.choice([*NAMES, *self._project.tables])
        spared = self._random.choice([None, self._random.choice(list(files))])
        renamed = {x: re.sub(rf"\b{old}\b", f"{old}_v2", sql) for x, sql in files.items()}
        return renamed | ({spared: files[spared]} if spared else {})

    def _tidy(self, files):
        new = self._random.choice([" > 1", " >= 0 /* tidied */", "\n> 0"])
        return self._replace(files, " > 0", lambda _: new)

    def _delete_file(self, files):
        gone = self._random.choice(list(files))
        return {file: sql for file, sql in files.items() if file != gone}

    def _move_file(self, files):
        moved = self._random.choice(list(files))
        return {x.replace("/", "/moved_") if x == moved else x: sql for x, sql in files.items()}

    def _rename_table(self, files):
        return self._replace(files, r"CREATE (?:VIEW|TABLE) \w+\.\w+", lambda x: x[0] + "_v2")

    def _migration(self, files):
        pick = self._random.choice
        table = pick(self._project.declared)
        column, other = pick(self._project.tables[table]), pick(NAMES)
        sql = pick(
            [
                *[f"ALTER TABLE {table} DROP COLUMN {column};"] * 3,
                *[f"ALTER TABLE {table} RENAME COLUMN {column} TO {column}_v2;"] * 2,
                f"ALTER TABLE {table} DROP COLUMN {other};",
                f"ALTER TABLE {table} DROP COLUMN IF EXISTS {other};",
                f"ALTER TABLE {table} RENAME COLUMN {column} TO {other};",
                *[f"ALTER TABLE {table} ADD COLUMN {other} BIGINT;"] * 2,
                f"ALTER TABLE {table} RENAME TO renamed;",
                f"DROP TABLE {table};",
                pick(["ALTER SCHEMA raw RENAME TO landing;", "DROP SCHEMA raw CASCADE;"]),
            ]
        )
        if "_v2" in sql and self._random.random() < 0.5:
            # The files that name the table follow the rename.
            users = {x: y for x, y in files.items() if re.search(rf"\b{table}\b", y)}
            users = {x: y for x, y in users.items() if x.startswith(("models/", "jobs/"))}
            files = files | (self._rename_everywhere(users, column) if users else {})
        return files | {MIGRATION: sql}
