"""dropload's own tables. docs/formats.md describes them; a change here needs a migration."""

from __future__ import annotations

import sqlalchemy as sa
from sqlalchemy.dialects import mssql

FORMAT_VERSION = 1

_metadata = sa.MetaData()
_Moment = sa.DateTime().with_variant(mssql.DATETIME2(6), "mssql")  # type: ignore[no-untyped-call]
_Day = sa.Date().with_variant(mssql.DATE(), "mssql")
_Name, _Text = sa.Unicode(200), sa.UnicodeText()

format_table = sa.Table("dropload_format", _metadata, sa.Column("version", sa.Integer, nullable=False))

feeds = sa.Table(
    "dropload_feeds",
    _metadata,
    sa.Column("name", _Name, primary_key=True),
    sa.Column("known", _Text, nullable=False),
)

loads = sa.Table(
    "dropload_loads",
    _metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("feed", _Name, nullable=False),
    sa.Column("table_name", _Name, nullable=False),
    sa.Column("status", sa.Unicode(16), nullable=False),
    sa.Column("path", _Text, nullable=False),
    sa.Column("address", _Text, nullable=False),
    sa.Column("address_key", sa.Unicode(40), nullable=False, index=True),
    sa.Column("version", sa.Unicode(100), nullable=False),
    sa.Column("size", sa.BigInteger, nullable=False),
    sa.Column("sha256", sa.Unicode(64)),
    sa.Column("modified", _Moment, nullable=False),
    sa.Column("recorded", _Moment, nullable=False),
    sa.Column("dated", _Day),
    sa.Column("earliest", _Day),
    sa.Column("rows_loaded", sa.BigInteger, nullable=False),
    sa.Column("rows_rejected", sa.BigInteger, nullable=False),
    sa.Column("rows_live", sa.BigInteger, nullable=False),
    sa.Column("rows_replaced", sa.BigInteger, nullable=False),
    sa.Column("restorable", sa.Boolean, nullable=False),
    sa.Column("setting", sa.Unicode(40)),
    sa.Column("message", _Text, nullable=False),
    sa.Column("drift", _Text),
    sa.Column("periods", _Text, nullable=False),
    sa.Column("probes", _Text, nullable=False),
    sa.Column("profile", _Text),
    sa.Index("ix_dropload_loads_content", "feed", "size", "sha256"),
    sa.Index("ix_dropload_loads_status", "status", "feed"),
    sqlite_autoincrement=True,
)

samples = sa.Table(
    "dropload_samples",
    _metadata,
    sa.Column("row_hash", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("load_id", sa.Integer, primary_key=True, autoincrement=False),
    sqlite_with_rowid=False,
)


def create(connection: sa.Connection) -> None:
    _metadata.create_all(connection, checkfirst=False)
    connection.execute(format_table.insert().values(version=FORMAT_VERSION))
