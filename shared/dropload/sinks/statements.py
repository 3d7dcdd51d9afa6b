"""A load as SQL for people to read."""

from __future__ import annotations

from dropload.backends import insert_into, quote, quote_table
from dropload.database import Session
from dropload.planning.plan import Plan
from dropload.planning.policy import Policy, Snapshot, Upsert, Version
from dropload.slots import LOAD_ID
from dropload.tables.stored import StoredTable


def statements_of(session: Session, table: StoredTable, plan: Plan, policy: Policy) -> list[str]:
    connection = session.connection
    delete = f"DELETE FROM {quote_table(connection, table.sql([]))}"
    statements = table.statements_for(plan)
    if isinstance(policy, Version | Upsert):
        statements += [f"{delete} WHERE {quote(connection, LOAD_ID)} = {loser.id}" for loser in policy.replaces]
    if isinstance(policy, Upsert):
        statements.append(f"{delete} WHERE " + " AND ".join(f"{quote(connection, key.name)} = ?" for key in plan.keys))
    if isinstance(policy, Snapshot) and table.columns:
        statements.append(delete)
    insert = insert_into(connection, table.sql([]), (output.name for output in plan.outputs))
    return [*statements, f"{insert} VALUES ..."]
