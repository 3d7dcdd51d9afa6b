"""A ledger of many feeds, as copies of the loads of a few real ones."""

from dataclasses import replace
from datetime import timedelta


def multiply(database, feeds, files):
    """Adds so many feeds, each with so many files."""
    with database.transaction("large") as session:
        ledger = session.ledger
        real = ledger.loads(range(1, files * 10))
        models = {load.feed: [other for other in real if other.feed == load.feed] for load in real}
        profiles = {load.id: ledger.profile(ledger.entry_of(load.id)) for own in models.values() for load in own}
        for number in range(feeds):
            model, loads = list(models.items())[number % len(models)]
            feed, memory = f"{model}_{number}", ledger.memory(model)
            if memory.table:
                ledger.save_memory(feed, memory.model_copy(update={"table": feed, "parent": None}))
            days = [load.rank.moment for load in loads]
            for place in range(files):
                turn, which = divmod(place, len(loads))
                copy = _moved(loads[which], feed, place, (max(days) - min(days) + timedelta(1)) * turn)
                ledger.save(ledger.add(copy), profiles[loads[which].id])


def _moved(load, feed, place, later):
    path = f"{feed}/{place}/{load.delivery.path.rpartition('/')[2]}"
    delivery = replace(load.delivery, id=0, feed=feed, path=path, address=f"/landing/{path}")
    moved = replace(load, id=0, feed=feed, table_name=feed, delivery=delivery, dated=load.dated and load.dated + later)
    return moved.knowing(rank=load.facts.rank and replace(load.rank, moment=load.rank.moment + later))
