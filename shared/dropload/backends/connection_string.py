"""An ODBC or ADO.NET connection string, as the Azure portal shows it, to what pyodbc needs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dropload.errors import Failure, UsageError

INSTALL_DRIVER = (
    "Install Microsoft ODBC Driver 18 for SQL Server (the package msodbcsql18, which brings unixODBC): "
    "https://learn.microsoft.com/sql/connect/odbc/download-odbc-driver-for-sql-server"
)

_PAIR = re.compile(
    r"""[\s;]*([^=;]+?)\s*=\s*(\{(?:[^}]|\}\})*\}|"(?:[^"]|"")*"|'(?:[^']|'')*'|[^;]*?)\s*(?:;[\s;]*|$)"""
)
_ODBC_KEYS = {
    **dict.fromkeys(("datasource", "address", "addr", "networkaddress"), "server"),
    **dict.fromkeys(("userid", "user", "username"), "uid"),
    **dict.fromkeys(("connecttimeout", "connectiontimeout"), "timeout"),
    "initialcatalog": "database",
    "password": "pwd",
    "applicationname": "app",
    "integratedsecurity": "trusted_connection",
}
_ADO_ONLY = (
    "persistsecurityinfo",
    "multipleactiveresultsets",
    "pooling",
    "maxpoolsize",
    "minpoolsize",
    "commandtimeout",
)
# Without UseFMTONLY the driver cannot describe the parameters of an insert into a temporary table.
_DEFAULTS = {"encrypt": "yes", "app": "dropload", "usefmtonly": "yes"}
_BY_IDENTITY = ("activedirectorydefault", "activedirectorymanagedidentity", "activedirectorymsi")
_SWITCHES = {"true": "yes", "false": "no", "sspi": "yes"}


@dataclass(frozen=True, repr=False)
class Login:
    keys: dict[str, str]
    timeout: int
    by_identity: bool
    client_id: str | None

    @classmethod
    def parse(cls, text: str) -> Login:
        keys, end = {}, 0
        for pair in _PAIR.finditer(text):
            key, value = pair[1].lower().replace(" ", ""), pair[2]
            if pair.start() != end:
                break
            if value[:1] in ("{", '"', "'") and len(value) > 1:
                value = value[1:-1].replace(value[-1] * 2, value[-1])
            keys[_ODBC_KEYS.get(key, key)], end = value, pair.end()
        if end != len(text) or not keys.keys() & {"server", "dsn"} or not keys.get("timeout", "0").isdecimal():
            raise UsageError("The database is neither sqlite:///file.db nor a connection string with a Server.")
        for key in keys.keys() & {"encrypt", "trustservercertificate", "trusted_connection", "multisubnetfailover"}:
            keys[key] = _SWITCHES.get(keys[key].lower(), keys[key])
        method = keys.pop("authentication", "").replace(" ", "")
        has_credentials = bool(keys.keys() & {"uid", "pwd", "dsn"}) or keys.get("trusted_connection") == "yes"
        by_identity = method.lower() in _BY_IDENTITY or not (method or has_credentials)
        client_id = keys.pop("uid", None) if by_identity else None
        if method and not by_identity:
            keys["authentication"] = method
        timeout = int(keys.pop("timeout", 30))
        return cls(
            _DEFAULTS | {k: v for k, v in keys.items() if k not in _ADO_ONLY},
            timeout,
            by_identity,
            client_id,
        )

    def driver(self, installed: Sequence[str]) -> str | None:
        """The portal's ADO.NET string names no driver, so the newest one installed is taken."""
        if self.keys.keys() & {"driver", "dsn"}:
            return self.keys.get("driver")
        drivers = [name for name in installed if re.fullmatch(r"ODBC Driver \d\d for SQL Server", name)]
        if not drivers:
            raise Failure(f"No ODBC driver for SQL Server is installed. {INSTALL_DRIVER}")
        return max(drivers)

    def odbc(self, installed: Sequence[str]) -> str:
        keys = ({"driver": driver} if (driver := self.driver(installed)) else {}) | self.keys
        braced = {
            key: value if re.fullmatch(r"[\w.,:/\\@-]*", value) else "{" + value.replace("}", "}}") + "}"
            for key, value in keys.items()
        }
        return ";".join(f"{key}={value}" for key, value in braced.items())

    def without_secrets(self, text: str) -> str:
        return text.replace(self.keys["pwd"], "***") if self.keys.get("pwd") else text

    def __str__(self) -> str:
        return f"{self.keys.get('database', 'the default database')} on {self.keys.get('server') or self.keys['dsn']}"
