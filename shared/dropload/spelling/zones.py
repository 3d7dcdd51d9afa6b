"""Spellings of time zones. The largest offset is 14:00, which is also the most that SQL Server stores."""

from __future__ import annotations

from dropload.spelling.patterns import any_of

# Not CST, IST, BST or AST: each stands for several zones, so such a timestamp stays text.
_NAMES_BY_OFFSET = {
    "-10:00": "HST",
    "-09:00": "AKST",
    "-08:00": "PST AKDT",
    "-07:00": "PDT MST",
    "-06:00": "MDT",
    "-05:00": "EST CDT",
    "-04:00": "EDT",
    "-03:00": "BRT",
    "+00:00": "UTC GMT WET",
    "+01:00": "CET MEZ WEST WAT",
    "+02:00": "CEST MESZ EET SAST",
    "+03:00": "EEST EAT",
    "+07:00": "WIB",
    "+08:00": "HKT SGT AWST",
    "+09:00": "JST KST",
    "+09:30": "ACST",
    "+10:00": "AEST",
    "+10:30": "ACDT",
    "+11:00": "AEDT",
    "+12:00": "NZST",
    "+13:00": "NZDT",
}
OFFSET_OF_NAME = {
    written: offset
    for offset, names in _NAMES_BY_OFFSET.items()
    for name in names.split()
    for written in (f" {name}", f" ({name})")
}

OFFSET = "[+-](?:(?:0[0-9]|1[0-3])(?::?[0-5][0-9])?|14(?::?00)?)"
SHORT_OFFSET = "[+-][0-9](?::[0-5][0-9])?"  # GMT+2
GREENWICH = "(?:UTC|GMT)"
# After an offset, it adds nothing: JavaScript's (Central European Time), Go's CET, Java's [Europe/Paris].
REMARK = r"(?: \([^()]+\)| [A-Z]{3,5}|\[[A-Za-z_/]+\])"

_NAME = any_of(name for names in _NAMES_BY_OFFSET.values() for name in names.split())
PLAIN_ZONE = f" ?(?:[Zz]|{GREENWICH}|{OFFSET})"
WORDY_ZONE = any_of(
    [
        f" ?{GREENWICH} ?(?:{OFFSET}|{SHORT_OFFSET}){REMARK}?",
        f" ?{OFFSET}{REMARK}",
        f" {_NAME}",
        rf" \({_NAME}\)",
    ]
)
