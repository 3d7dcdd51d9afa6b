"""Vendors of each mode, and a plain model of the table that their deliveries should make."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

START = date(2027, 3, 14)
DELIVERY_DAYS = 7
_WINDOW_DAYS, _ROWS_A_DAY = 6, 6


@dataclass(frozen=True)
class Sent:
    store: str
    day: date
    rows: tuple  # of (day, key, state, amount)
    version: int = 1
    mark: str = ""

    @property
    def path(self):
        return f"acme/{'_'.join(filter(None, ['sales', self.store, str(self.day)]))}{self.mark}.csv"

    @property
    def text(self):
        return "day,ref,state,amount\n" + "".join(",".join(map(str, row)) + "\n" for row in self.rows)

    def corrected(self, dice):
        """Under the same name, or one with a version mark."""
        rows = list(self.rows)
        at = dice.randrange(len(rows))
        rows[at] = (*rows[at][:3], rows[at][3] + 1000)
        mark = dice.choice([self.mark, f"_v{self.version + 1}"])
        return replace(self, rows=tuple(rows), version=self.version + 1, mark=mark)


def _new_rows(dice, day, count, store):
    return [(str(day), f"{store[:1].upper()}R{day:%m%d}{n:02}", "open", dice.randrange(10, 900)) for n in range(count)]


def _amended(dice, rows, count, state=None):
    chosen = dice.sample(rows, count)
    return [
        (*row[:2], state or row[2], row[3] if state else dice.randrange(10, 900)) if row in chosen else row
        for row in rows
    ]


def _days():
    return [START + timedelta(n) for n in range(DELIVERY_DAYS)]


def _increments(dice, store):
    return [Sent(store, day, tuple(_new_rows(dice, day, dice.randint(4, 9), store))) for day in _days()]


def _windows(dice, store):
    """Each day one booking is amended, and one of two days ago is voided."""
    first_days = [START - timedelta(n) for n in range(_WINDOW_DAYS - 1, 0, -1)]
    book, sent = [row for day in first_days for row in _new_rows(dice, day, _ROWS_A_DAY, store)], []
    for day in _days():
        book = [row for row in _amended(dice, book, 1) if row[0] > str(day - timedelta(_WINDOW_DAYS))]
        book.remove(dice.choice([row for row in book if row[0] == str(day - timedelta(2))]))
        book += _new_rows(dice, day, _ROWS_A_DAY, store)
        sent.append(Sent(store, day, tuple(book)))
    return sent


def _snapshots(dice, store):
    """On some days nothing changes."""
    rows, sent = [row for n in range(30) for row in _new_rows(dice, START - timedelta(900 + 11 * n), 1, store)], []
    for number, day in enumerate(_days()):
        if dice.random() < 0.7:
            rows = _amended(dice, dice.sample(rows, len(rows) - 1), 2)
            rows += _new_rows(dice, START - timedelta(1230 + number), 1, store)
        sent.append(Sent(store, day, tuple(rows)))
    return sent


def _changes(dice, store):
    """New orders, and earlier ones that have changed or are sent again as they were."""
    known, sent = [], []
    for day in _days():
        again = dice.sample(known, min(len(known), 5))
        rows = _amended(dice, again, min(len(again), 4), state=f"step {day.day}") + _new_rows(dice, day, 6, store)
        known = list({row[1]: row for row in known + rows}.values())
        sent.append(Sent(store, day, tuple(rows)))
    return sent


VENDORS = {"append": _increments, "window": _windows, "snapshot": _snapshots, "upsert": _changes}


def table_of(mode, accepted):
    """The rows, sorted."""
    stores = {}
    for sent in sorted(accepted, key=lambda sent: (sent.day, sent.version)):
        rows = stores.get(sent.store, {})
        staying = {key: row for key, row in rows.items() if not _is_taken_back(mode, row, sent)}
        stores[sent.store] = staying | {row[1]: row for row in sent.rows}
    return sorted(row for rows in stores.values() for row in rows.values())


def _is_taken_back(mode, row, sent):
    if mode == "window":  # its first and last day may be partial
        return min(sent.rows)[0] < row[0] < max(sent.rows)[0]
    return mode == "snapshot"
