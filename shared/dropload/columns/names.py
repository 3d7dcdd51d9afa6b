"""What a column's name suggests about its cells. Names are in snake case."""

import re

CODE_NAME = re.compile(r"(^|_)(id|no|nr|num|number|code|ref|key|sku|zip|phone|tel|fax|mobile|account|invoice|order)$")
DATE_NAME = re.compile(r"(^|_)(date|datum|fecha|dt|day)$|^date_(of|from|to)")
AMOUNT_NAME = re.compile(r"amount|price|total|qty|value|count|sales|cost|population")
_MEASURE_NAME = re.compile(
    r"amount|price|total|quantity|value|sales|cost|population|balance|revenue|volume|weight|distance|energy"
    r"|betrag|preis|montant|precio|importe"
    r"|(^|_)(qty|count|net|gross|fee|tax|rate|cap|gdp|mass|size|bytes|hours|score|kg|m|km|prix)($|_)"
)
LONG_ID_NAME = re.compile(
    r"iccid|imei|imsi|msisdn|barcode|tracking|serial|(^|_)(ean|upc|gtin|isbn|card|sim)($|_|[0-9])"
)
ITEM_NAME = re.compile(
    r"(^|_)(item|pos|line|section|clause|chapter|paragraph|question|task|step|wbs|version|release|id|no|nr|code|ref)$"
)
_BIRTH_NAME = re.compile(
    r"birth|geburt|geboren|geboorte|naissance|nacimiento|nascita|nascimento|urodzenia|f[öø]dsel|födelse|рожд|生年|出生|생년"
    r"|(^|_)(dob|d_o_b|born|bday|gebdat)($|_)"
)
_FUTURE_NAME = re.compile(
    "expected|estimated|due|next|matur|expir|until|valid|retire|(^|_)(end|to)($|_)"
    "|fällig|ablauf|gültig|laufzeit|échéance|venc|scadenza|verval"
)


def names_a_measure(name: str) -> bool:
    """`tax` does, and `tax_id` does not."""
    return bool(_MEASURE_NAME.search(name)) and not CODE_NAME.search(name)


def names_a_day_to_come(name: str) -> bool:
    return bool(_FUTURE_NAME.search(name))


def names_a_birth(name: str) -> bool:
    return bool(_BIRTH_NAME.search(name)) and not names_a_day_to_come(name)
