"""A landing folder with a database, as a user has them."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import sqlalchemy as sa
from click.testing import CliRunner

import dropload
from dropload.cli import main
from dropload.database import Database

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "landing"
MARKER = "dropload_test_database"


def cli(*arguments, input=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)


def spawn(*arguments, **options):
    command = [sys.executable, "-m", "dropload", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def empty_server(url):
    """Drops every table, but only in a database that had none when the tests first saw it."""
    with closing(Database(url)) as database, database.backend.engine.begin() as connection:
        query = "SELECT SCHEMA_NAME(schema_id), name FROM sys.tables"
        tables = connection.exec_driver_sql(query).all()
        if not tables:
            connection.exec_driver_sql(f"CREATE TABLE {MARKER} (unused int)")
        assert not tables or MARKER in [name for _, name in tables], "DROPLOAD_TEST_DB must name an empty database"
        for schema, name in connection.exec_driver_sql("SELECT SCHEMA_NAME(schema_id), name FROM sys.views").all():
            if name.endswith("_history"):
                connection.exec_driver_sql(f'DROP VIEW "{schema}"."{name}"')
        for schema, name in tables:
            if name != MARKER:
                connection.exec_driver_sql(f'DROP TABLE "{schema}"."{name}"')


class Site:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.landing = folder / "landing"
        self.landing.mkdir()
        self.profiles = folder / "dropload-profiles"
        self.database = Database(url)
        self.is_sqlite = url.startswith("sqlite")
        self._clock = int(time.time())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.database.close()

    def put(self, path, content, age=0):
        """Each file lands a minute after the one before it, less `age` minutes."""
        file = self.landing / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        self._clock += 60
        os.utime(file, (self._clock - 60 * age,) * 2)
        return file

    def configure(self, toml):
        (self.folder / "feeds.toml").write_text(toml, "utf-8")

    def load(self, *paths, **options):
        return dropload.load(*(paths or [self.landing]), db=self.url, **options)

    def drop(self, path, content, age=0):
        """Deliver one file, and give its outcome."""
        self.put(path, content, age)
        return [outcome for outcome in self.load() if outcome.path == path][-1]

    def cli(self, *arguments, input=None):
        return cli(*arguments, "--db", self.url, input=input)

    def sql(self, statement):
        with self.database.backend.engine.begin() as connection:
            result = connection.exec_driver_sql(statement)
            return [tuple(row) for row in result] if result.returns_rows else None

    def drop_table(self, table):
        """Babelfish, unlike SQL Server and SQLite, wants a table's views to go first."""
        if not self.is_sqlite:
            self.sql(f"DROP VIEW IF EXISTS {table}_history")
        self.sql(f"DROP TABLE {table}")

    def rows(self, table, columns):
        """Sorted, and alike on both databases: fractions as Decimal, dates and times as ISO text."""
        schema, name = self.database.backend.locate(table)
        source = f'{schema}."{name}"' if schema else f'"{name}"'
        names = ", ".join(f'"{column}"' for column in columns.split())
        rows = [tuple(map(_comparable, row)) for row in self.sql(f"SELECT {names} FROM {source}")]
        return sorted(rows, key=lambda row: [(cell is not None, cell) for cell in row])

    def values(self, table, column):
        return [value for (value,) in self.rows(table, column)]

    def columns(self, table):
        return [column["name"] for column in self._columns(table)]

    def _columns(self, table):
        with self.database.backend.engine.connect() as connection:
            return self.database.backend.columns(connection, sa.Table(table, sa.MetaData()))

    def tables(self):
        return sorted(
            name
            for name in sa.inspect(self.database.backend.engine).get_table_names()
            if not name.startswith("dropload_")
        )

    def profile(self, path):
        return json.loads((self.profiles / f"{path}.profile.json").read_text("utf-8"))

    def rejects(self, path):
        return [json.loads(line) for line in (self.profiles / f"{path}.rejects.jsonl").read_bytes().splitlines()]


def _comparable(value):
    if isinstance(value, float):
        return Decimal(repr(value))
    return str(value) if hasattr(value, "isoformat") else value


def orders(ids, header="id,name,qty", qty=lambda n: n * 3):
    return "".join([f"{header}\n", *(f"{n},item {n},{qty(n)}\n" for n in ids)])
