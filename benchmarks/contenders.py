"""One timed piece of work, in a process of its own: python contenders.py NAME ARGUMENT...

Each prints the seconds that the work took once its libraries were imported.
"""

import importlib
import os
import sys
import time
from pathlib import Path


def dropload_read(path):
    from dropload import read

    return lambda: read(path)


def duckdb_read(path):
    import duckdb

    return lambda: duckdb.execute("CREATE TABLE t AS SELECT * FROM read_csv(?, sample_size = -1)", [path])


def pandas_excel(path):
    import pandas

    importlib.import_module("openpyxl")
    return lambda: pandas.read_excel(path, engine="openpyxl")


def pandas_sqlite(path, database):
    import sqlite3

    import pandas

    return lambda: pandas.read_csv(path, dtype={"postcode": str}).to_sql("t", sqlite3.connect(database), index=False)


def pandas_tsql(path):
    import pandas
    import pyodbc
    import sqlalchemy as sa

    engine = sa.create_engine(
        "mssql+pyodbc://", creator=lambda: pyodbc.connect(os.environ["DROPLOAD_TEST_DB"]), fast_executemany=True
    )
    texts = dict.fromkeys(("customer", "city", "postcode"), sa.NVARCHAR(64))

    def load():
        frame = pandas.read_csv(path, dtype={"postcode": str}, parse_dates=["shipped", "created"])
        frame.to_sql("by_pandas", engine, index=False, dtype=texts, chunksize=20_000)

    return load


def dropload_load(path, database):
    from dropload import load

    def work():
        assert not any(outcome.needs_a_person for outcome in load(path, db=os.environ.get(database, database)))

    return work


def blob_trigger(*paths):
    from dropload.functions import Triggers

    triggers = Triggers("AzureWebJobsStorage", Path())
    return lambda: [triggers.blob(path) for path in paths]


def queue_trigger(*paths):
    from dropload.functions import Triggers

    triggers = Triggers("AzureWebJobsStorage", Path())
    return lambda: [triggers.message(path.encode()) for path in paths]


def import_app(folder):
    sys.path.append(folder)
    return lambda: importlib.import_module("function_app")


if __name__ == "__main__":
    work = globals()[sys.argv[1]](*sys.argv[2:])
    started = time.perf_counter()
    work()
    print(time.perf_counter() - started)
