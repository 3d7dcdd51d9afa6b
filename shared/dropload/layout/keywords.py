"""Words that support what a row's structure suggests. None of them decides alone."""

from __future__ import annotations

import re

from dropload.formats.rows import Row

_TOTAL_WORD = (
    r"(?:grand |sub[- ]?|sous-|zwischen|end|gesamt)?"
    r"(?:totals?|totale|totaal|totaux|sum|summe|summa|suma|somme|gesamt|insgesamt|razem|итого|всего"
    r"|ergebnis|totalt|yhteensä|toplam|celkem|összesen|σύνολο|合计|合計|总计|小计|小計|総計|總計|합계)"
)
TOTAL = rf"(?i)(?:^|[^a-z]){_TOTAL_WORD}(?:[^a-z]|$)"
_END_OF_A_PERIOD = (
    "opening|closing|beginning|starting|ending|previous|new|anterior|inicial|final|iniziale|finale|initial|précédent"
    "|inngående|utgående|ingående|początkowe|końcowe"
)
_BALANCE_WORD = "balance|saldo|solde|kontostand"
BALANCE = (
    rf"(?i)(?:(?:{_END_OF_A_PERIOD}) (?:{_BALANCE_WORD})|(?:{_BALANCE_WORD})(?: contabile)? (?:{_END_OF_A_PERIOD})"
    r"|(?:anfangs|end|schluss|eröffnungs|begin|eind)saldo|(?:alter|neuer) (?:saldo|kontostand)|s a l d o"
    r"|(?:balance )?(?:brought|carried) (?:forward|down)|balance [bc]/[fd]|übertrag|sumas anteriores|suma y sigue)"
)
_REPORT_PHRASE = (
    r"[-*=<(\[ ]*(?:end of |eof$|end$|page [0-9]|seite [0-9]|copyright|©|confidential|disclaimer"
    r"|(?:report |file |data |last )?(?:generated|printed|exported|extracted|prepared|produced|created|updated|run)"
    r"(?:$|:| on| by| at| from| date| time| [0-9])|report(?:$|:| date| name| id| end| footer)"
    r"|(?:(?:foot)?notes?|sources?|legend)(?:$|:)|(?:row|record|line)s?(?:$|:| ?count| read| exported| written)"
    r"|[0-9][0-9,]* (?:rows?|records?)(?:$|[^a-z])|count$|checksum|number of (?:rows|records)"
    r"|trl|trailer|ftr$|footer|hdr$)"
)
NOTE = rf"(?i)^(?:{_REPORT_PHRASE}|[*†#]|[^:0-9]{{2,40}}:(?:$| ))"
_HEADER_WORDS = frozenset(
    "id no nr number name first last date time day month year qty quantity units amount price cost value sales total "
    "code key sku item product description type status category customer account city country region state address "
    "email phone balance count score age title comment comments notes currency rate weight order".split()
)
HEADER_WORDS_SHARE = 0.5  # of a row's cells, for it to read as a header
_CELLS_READ = 50
_WORDS_OF_PROSE = 4
_UNIT = (
    r"(?i)[(\[].*[)\]]|in \w+|[%$€£¥#°](?:[a-z]{1,4}|'?000s?)?|'?000s?|\w{1,3}/\w{1,3}"
    r"|[dmy]{2,4}[-/.][dmy]{2,4}[-/.][dmy]{2,4}|k?g|mg|t|lbs?|oz|[kcm]?m[23²³]?|m?l|m?s|h|hrs|min|days|pcs|ea|each"
    r"|[kmg]?wh?|eur|usd|gbp|chf|percent"
)

is_total_label = re.compile(TOTAL).search
is_bare_total = re.compile(rf"(?i)[\W_]*{_TOTAL_WORD}(?: general| général| amount| all| overall)?[\W_]*").fullmatch
is_mean_label = re.compile(
    r"(?i)\b(?:average|avg|mean|durchschnitt|mittelwert|moyenne|m[eé]dia|promedio|gemiddelde?|średnia|среднее)\b|平均|^ø"
).search
# `NEW BALANCE 0231` is a shop. A date or a currency may follow.
is_balance_label = re.compile(
    rf"(?i)\W*{BALANCE.removeprefix('(?i)')}(?: (?:as of|at|on|per|pr\.|am|au|al|em|in) .*)?\W*"
).fullmatch
names_a_balance = re.compile(rf"(?i){_BALANCE_WORD}|\bbal\b").search
is_note = re.compile(NOTE).search
is_report_phrase = re.compile(rf"(?i){_REPORT_PHRASE}|.*:$").match  # a note that could hardly be a value
is_unit = re.compile(_UNIT).fullmatch
says_nothing_is_there = re.compile(
    r"(?i)\W*(?:(?:none|nil|nothing|empty|leer|néant|vide)\W*$"
    r"|(?:no|nothing|keine?|nichts|aucune?|pas|sin|sem|nessuna?|nenhuma?|geen|ingen|inga|brak|нет) )"
).match
has_page_number = re.compile(r"(?i)\b(?:page|seite|página|pagina)[ :.]*[0-9]+").search


def header_words(row: Row) -> float:
    """The share of the row's cells that use a word common in headers."""
    words = [set(re.findall("[a-z]+", row.cells[at].lower())) for at in row.filled[:_CELLS_READ]]
    return sum(bool(found & _HEADER_WORDS) for found in words) / max(len(words), 1)


def is_header_word(cell: str) -> bool:
    return cell.lower() in _HEADER_WORDS


def is_prose(cell: str) -> bool:
    return len(cell.split()) >= _WORDS_OF_PROSE or cell.endswith((":", "!")) or bool(is_note(cell))


def is_leader(row: Row, following: Row) -> bool:
    """Whether the row is the HDR record of a file whose records start with their type."""
    is_tagged = row.label.upper() == "HDR" or (row.label == "H" and following.label in ("D", "DTL", "C"))
    return is_tagged and (row.has_figures or len(row.cells) != len(following.cells))
