"""Headers that carry a period, such as 2025_Mar_Actual."""

from __future__ import annotations

import re

from dropload.spelling.dates import MONTH_NAME, MONTHS
from dropload.spelling.years import full_year

_START, _END = r"(?<![^\W_])", r"(?![^\W_])"
_NAME = rf"(?<![^\W\d_])(?P<month>{MONTH_NAME})(?![^\W\d_])"
_YEAR = r"(?<![0-9])(?:FY|CY)?(?P<year>(?:19|20)[0-9]{2})(?![0-9])"
_NUMBER = r"(?P<month>0[1-9]|1[0-2])(?![0-9])"
_YEAR_AND_MONTH = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        rf"{_YEAR}(?P<between>[^0-9]*?){_NAME}",
        rf"{_NAME}(?P<between>[^0-9]*?){_YEAR}",
        rf"{_YEAR}[-_/. ]M?{_NUMBER}(?:-01)?(?![-/.][0-9])",
        rf"(?<![0-9][-/.]){_START}{_NUMBER}[-_/.]{_YEAR}",
        rf"{_START}(?P<year>20[0-9]{{2}}){_NUMBER}",
        rf"{_NAME}[-_' ]?(?P<year>[0-9]{{2}}){_END}(?!,? [0-9])",
    )
]
_PERIOD = re.compile(
    rf"{_YEAR}|{_NAME}|{_START}(?:[QHPW]|FY|wk ?|week ?)[0-9]{{1,2}}{_END}|[0-9]+[-/.][0-9]+[-/.][0-9]+", re.IGNORECASE
)


def is_period(header: str) -> bool:
    return bool(_PERIOD.search(header) or split_period(header))


def split_period(header: str) -> dict[str, str | None] | None:
    """The year, the month's number and the words left, if the header has one year and one month."""
    found = next(filter(None, (pattern.search(header) for pattern in _YEAR_AND_MONTH)), None)
    if not found:
        return None
    rest = " ".join((header[: found.start()], found.groupdict().get("between") or "", header[found.end() :]))
    if re.search(f"{_YEAR}|{_NAME}", rest, re.IGNORECASE):
        return None  # a span of time, or a comparison
    year = int(found["year"])
    return {
        "year": str(year if year > 99 else full_year(year)),
        "month": month_number(found["month"]),
        "type": type_in(rest),
    }


def type_in(rest: str) -> str | None:
    """The words of a header that are left beside its period."""
    return " ".join(re.sub(r"[-_/,:()\[\]]", " ", rest).split()).strip(". ") or None


def month_number(month: str) -> str:
    """A month's number from its name or its padded number. Any other text stays as it is."""
    return str(MONTHS.get(month.lower()) or (int(month) if re.fullmatch("[0-9]{1,2}", month) else month))
