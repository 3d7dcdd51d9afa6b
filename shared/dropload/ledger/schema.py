"""dropload's own tables. docs/formats.md describes them; a change here needs a migration."""

from __future__ import annotations

import sqlalchemy as sa

from dropload.backends import DAY, MOMENT

FORMAT_VERSION = 2

metadata = sa.MetaData()
_Name, _Text, _Hash = sa.Unicode(200), sa.UnicodeText(), sa.Unicode(64)

format_table = sa.Table("dropload_format", metadata, sa.Column("version", sa.Integer, nullable=False))

feeds = sa.Table(
    "dropload_feeds",
    metadata,
    sa.Column("name", _Name, primary_key=True),
    sa.Column("known", _Text, nullable=False),
    sa.Column("parent", _Name),
)

loads = sa.Table(
    "dropload_loads",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("feed", _Name, nullable=False),
    sa.Column("table_name", _Name, nullable=False),
    sa.Column("status", sa.Unicode(16), nullable=False),
    sa.Column("path", _Text, nullable=False),
    sa.Column("address", _Text, nullable=False),
    sa.Column("address_key", sa.Unicode(40), nullable=False, index=True),
    sa.Column("version", sa.Unicode(100), nullable=False),
    sa.Column("size", sa.BigInteger, nullable=False),
    sa.Column("sha256", _Hash),
    sa.Column("modified", MOMENT, nullable=False),
    sa.Column("recorded", MOMENT, nullable=False),
    sa.Column("dated", DAY),
    sa.Column("earliest", DAY),
    sa.Column("rows_loaded", sa.BigInteger, nullable=False),
    sa.Column("rows_rejected", sa.BigInteger, nullable=False),
    sa.Column("rows_live", sa.BigInteger, nullable=False),
    sa.Column("rows_replaced", sa.BigInteger, nullable=False),
    sa.Column("restorable", sa.Boolean, nullable=False),
    sa.Column("setting", sa.Unicode(40)),
    sa.Column("message", _Text, nullable=False),
    sa.Column("drift", _Text),
    sa.Column("periods", _Text, nullable=False),
    sa.Column("profile", _Text),
    sa.Column("delivery_id", sa.Integer),
    sa.Column("delivery_feed", _Name),
    sa.Column("part", _Text),
    sa.Column("member", _Text),
    sa.Column("digest", _Hash),
    sa.Column("latest", DAY),
    sa.Column("facts", _Text),  # JSON, for all that no query filters by
    sa.Column("ranked", MOMENT),  # its date, or else when it landed; null unless its table depends on it
    sa.Column("repeats", _Text),  # which stored rows it brought again
    sa.Column("partition_key", _Hash),  # of the store or account that its rows are compared within; null for the feed
    sa.Column("kept_until", MOMENT),  # of a copy of its bytes; null where there is none
    sa.Index("ix_dropload_loads_ranked", "feed", "ranked"),
    sa.Index("ix_dropload_loads_sha256", "sha256"),
    sa.Index("ix_dropload_loads_status", "status", "feed"),
    sqlite_autoincrement=True,
)
