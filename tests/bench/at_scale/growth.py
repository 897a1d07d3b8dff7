"""Grows a database by copying the rows of its one hunt, as if each day had brought another."""

import contextlib
import hashlib
import re
import sqlite3

DAY = 86400
OLDEST_DAYS = 3000
TABLES = """revision point payload build run count call hunt hunt_benchmark line_point pair
    observation finding finding_candidate finding_pair report dossier message message_finding
    delivery""".split()
HOLD_HASHES = {"sha", "commits", "identity", "thread"}


def rehash(text, day):
    def another(match):
        return hashlib.sha256(f"{match[0]} {day}".encode()).hexdigest()[:len(match[0])]

    return text and re.sub("[0-9a-f]{40,}", another, text)


def copy_statement(database, table):
    parents = {key[3]: key[2]
               for key in database.execute(f'PRAGMA seed.foreign_key_list("{table}")')}

    def copied(column):
        owner = table if column == "id" else parents.get(column)
        if column in HOLD_HASHES or owner == "revision":
            return f"rehash({column}, :day)"
        if owner in TABLES:
            highest = database.execute(f"SELECT max(id) FROM seed.{owner}").fetchone()[0]
            return f"{column} + :day * {highest}"
        if column == "committed_at":
            return f"{column} + :day * {DAY}"
        if column.endswith("_at"):
            return f"{column} + (:day - {OLDEST_DAYS}) * {DAY}"
        return {"message_id": ":day || message_id",
                "triage": "iif(:day % 5, 'fixed', 'open')"}.get(column, column)

    columns = [row[1] for row in database.execute(f'PRAGMA seed.table_info("{table}")')]
    return (f'INSERT INTO main."{table}" SELECT {", ".join(map(copied, columns))}'
            f' FROM seed."{table}"')


def grow(path, seed, counts):
    """`path` is a copy of `seed`."""
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.create_function("rehash", 2, rehash)
        database.execute("ATTACH ? AS seed", [str(seed)])
        database.execute("PRAGMA main.journal_mode = OFF")
        each = database.execute("SELECT count(*) FROM seed.count").fetchone()[0]
        statements = [copy_statement(database, table) for table in TABLES]
        for day in range(1, -(-counts // each)):
            for statement in statements:
                database.execute(statement, {"day": day})
        database.commit()
        database.execute("PRAGMA main.journal_mode = WAL")
