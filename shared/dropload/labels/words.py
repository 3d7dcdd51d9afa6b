"""What vendors call things in names, titles and headers, in the main European languages, as `plain` text."""

from __future__ import annotations

import re
import unicodedata


def plain(text: str) -> str:
    """Lower-case words with no accents, and one space between them."""
    letters = (c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", "".join(letters).replace("ł", "l").replace("ø", "o")))


def _any(*lines: str) -> str:
    """Phrases parted by commas. A star stands for any letters."""
    phrases = (phrase.strip().replace("*", r"\w*") for line in lines for phrase in line.split(","))
    return rf"\b(?:{'|'.join(phrases)})\b"


_AS_OF = _any(
    "as of, as at, as on, asof, asat, effective, valid on, valid from, snapshot, position date, valuation date",
    "balance date, business date, reporting date, stock date, cut off, close of business",
    "stichtag, bilanzstichtag, bewertungstag, stand, datenstand, gultig ab",
    "arrete*, date de situation, date de valorisation, en date du",
    "fecha de corte, a fecha, con corte, data di riferimento, alla data, data de referencia, data base, posicao em",
    "peildatum, standdatum, balansdatum, stan na, na dzien, per den, balansdag*, statusdato",
)
_DATE = _any("date, datum, fecha, data, dato, the, of, on, am, vom, zum, per, le, au, du, de, del, el, al, den, dzien")
_PRINTED = _any(
    "print*, generat*, run, rundate, export*, extract*, created, creation, produced, prepared, download*, issued",
    "sent, timestamp, erstell*, gedruckt, druck*, ausgedruckt, ausdruck*, erzeugt, generiert, abgerufen, abruf*",
    "edite*, edition, imprim*, impression, genere*, cree*, extrait le, emis*, tirage",
    "impres*, generad*, generacion, cread*, creacion, emitid*, descargad*, extraid*, listado",
    "stampa*, creat[oa], creazione, estra*, elabora*, gerad*, geracao, criad*, criacao",
    "afgedrukt, afdruk*, geprint, aangemaakt, aanmaak*, gegenereerd, geexporteerd",
    "utskri*, skapad, udskr*, oprettet, opprettet, wydruk*, wygenerowan*, utworz*, sporzadz*, tulostettu, luotu",
)
_PERIOD = _any(
    "period*, ending, ended, year, fy, month, week, quarter, budget*, forecast, plan, actuals?",
    "*zeitraum, *jahr, *monat, *woche, *planung, *plan, *budget, haushalt, prognose, ist",
    "exercice, annee, mois, semaine, prevision*, ejercicio, ano, mes, semana, presupuesto",
    "esercizio, anno, mese, settimana, bilancio, preventivo, exercicio, orcamento",
    "*jaar, maand, begroting, tijdvak, okres, rok, miesiac, budzet, budsjett, ar, kausi, vuosi",
)
_TO = _any("to, through, thru, until, till?, and, end, bis, au, al, a, hasta, ate, tot, t m, do, fin")
_NUMBERED = _any(
    "copyright, no, nr, number, id, code, ref, page, box, store, shop, branch, account, cent(?:re|er), company",
    "filiale, konto, kostenstelle, werk, mandant, magasin, compte, tienda, cuenta, negozio, conto, loja, conta",
)
_UNIT = _any("store, shop, branch, depot, filiale, werk, lager, magasin, agence, tienda, sucursal, negozio, winkel")

ends_with_as_of = re.compile(rf"{_AS_OF}(?: {_DATE})*$").search
ends_with_on = re.compile(rf"{_any('au, al, a, per, zum, pr, at')}$").search  # "Stock au", but also "Printed at"
ends_with_a_numbered_thing = re.compile(rf"{_NUMBERED}$").search
ends_with_a_unit = re.compile(rf"(?i)({_UNIT}) ([^\s:=]+)$").search  # "Takings store Leeds"
says_printed = re.compile(_PRINTED).search
says_period = re.compile(_PERIOD).search
joins_a_range = re.compile(rf"(?:(?:{_DATE} )?{_TO}(?: {_DATE})*)?").fullmatch
ends_with_half_a_range = re.compile(rf"\b\d\d?(?:er|st)?(?: \w+)? {_TO}$").search  # "du 1er au", "1 January to"
is_page = re.compile(_any("pages?, seite, blatt, pagina, pag, sida, side, strona, blad")).fullmatch
is_version_word = re.compile(
    _any(
        "restated, restatement, corrected, correction, corr, revised, revision, rev, amended, fixed, final",
        "resend, resent, reissued?, rerun, copy, korrigiert, korrektur, korr, berichtigt, uberarbeitet, endgultig",
        "kopie, corrigee?, correctif, rectifiee?, rectificatif, revisee?, finale, definitif, copie",
        "corregid[oa], correccion, rectificad[oa], revisad[oa], definitiv[oa], copia, corrett[oa], rettificat[oa]",
        "rettifica, corrigid[oa], retificad[oa], gecorrigeerd, correctie, herzien, definitief",
        "korrigerad, korrigeret, rattad, rettet, kopia, kopi, korekta, poprawion[ya], korjattu",
    )
).fullmatch
says_fiscal = re.compile(_any("fy*, gj*, fiscal*, financial year, geschaftsjahr, wirtschaftsjahr, boekjaar")).search
says_plan = re.compile(
    _any("*budget*, *plan, planung, forecast, prognose, prevision*, presupuesto, preventivo, orcamento, begroting")
).search
says_sum = re.compile(
    _any(
        "ytd, qtd, mtd, ltm, ttm, fy, to date, full year, year, annual, cum, cumul*, kum, kumul*, acum*, [hs][12]",
        "*summe, gesamt*, jahr, halbjahr, annee, annuel, an?no, anual, jaar, semestre, tot, yhteensa, i alt, totalt",
    )
).search
says_amount = re.compile(
    _any(
        "amount, balance, opening, closing, budget, plan, target, forecast, actuals?, prior, previous, last, py, ly",
        "variance, var, diff*, average, avg, mean, betrag, saldo, vorjahr, vj, ist, soll, abweichung, montant, solde",
        "ecart, moyenne, importe?o?, presupuesto, anterior, precedente?, bedrag, begroting",
    )
).search
says_label = re.compile(
    _any(
        "id, no, nr, num, number, code, key, ref, sku, ean, zip, cent(?:re|er), version, rank, level, grade",
        "price, rate, unit cost, per, factor, weight, size, headcount, heads, fte, staff, employees",
        "*nummer, *preis, *satz(?<!umsatz)(?<!absatz), kurs, faktor, mitarbeiter, kopfe, vzk, kostenstelle",
        "prix, pu, taux, tarif*, effectifs?, etp, numero, precio, tasa, plantilla, codigo, prezzo, codice, preco",
        "*prijs, *pris, cena",
    )
).search
is_year_word = re.compile(
    _any("(?:fiscal |financial |budget )?year, yr, fy, *jahr, gj, annee, exercice, an?no, ejercicio, *jaar, rok")
).fullmatch
