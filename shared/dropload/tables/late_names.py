"""When a table first gets `_sheet` or `section`, earlier rows get the name of their only sheet or section."""

from __future__ import annotations

from collections.abc import Mapping

from dropload.backends import as_literals
from dropload.database import Session
from dropload.layout.sections import SECTION
from dropload.loads import Entry, Load
from dropload.parts.part import SHEET
from dropload.planning.plan import Plan
from dropload.slots import LOAD_ID
from dropload.tables.history import History
from dropload.tables.stored import NamesOfLoads, StoredTable, name_by_load


def late_names(session: Session, table: StoredTable, plan: Plan) -> dict[str, NamesOfLoads]:
    """For each of those columns that the plan is about to add."""
    adds_sheet = SHEET in plan.own_columns and not table.has(SHEET)
    sections = [out.name for out in plan.outputs if out.field.source == SECTION and out.type.kind == "text"]
    # Where the sections' labels stand below the header, a line above it was only a title.
    section = sections[0] if sections and plan.memory.recipe.has_section_above_header else None
    adds_section = section is not None and not table.has(section)
    if not (table.has(LOAD_ID) and (adds_sheet or adds_section)):
        return {}
    loads = session.ledger.loaded_into(table.name)
    names = {}
    if adds_sheet:
        names[SHEET] = {load.id: sheet for load in loads if (sheet := _only_sheet(session, load))}
    if section and adds_section:
        names[section] = {load.id: load.facts.only_section for load in loads if load.facts.only_section}
    return {column: own for column, own in names.items() if own}


def fill_in(session: Session, history: History, names: Mapping[str, NamesOfLoads]) -> None:
    """In the table, which has the columns by now, and in its history."""
    if names and history.aside.columns:
        history.align()
    for stored in (history.table, history.aside):
        for column, own in names.items() if stored.has(LOAD_ID) else ():
            rows = stored.sql([LOAD_ID, column])
            theirs = rows.update().where(rows.c[LOAD_ID].in_(as_literals(own)))
            session.connection.execute(theirs.values({column: name_by_load(rows.c[LOAD_ID], own)}))


def _only_sheet(session: Session, load: Load) -> str | None:
    """Release 1.0.0 noted it only in the profile."""
    if not load.is_of_format_1:
        return load.facts.only_sheet
    profile = session.ledger.profile(Entry([load]))
    return profile["layout"]["sheet"] if profile and not profile["more_sheets"] else None
