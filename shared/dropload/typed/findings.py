"""What the two passes have found out about a table, for its profile."""

from __future__ import annotations

from dataclasses import replace

from dropload.parts.part import Part
from dropload.profile import TableProfile
from dropload.rejects import Rejects
from dropload.typed.batches import TypedRows


def after_first_pass(part: Part) -> TableProfile:
    return TableProfile(
        name=part.outline.name or None,
        member=part.member.name if part.member else None,
        dialect=part.recipe.dialect,
        layouts=[piece.layout for piece in part.pieces],
        excerpt=part.pieces[0].excerpt,
        rejects=Rejects.of(piece.rejects for piece in part.pieces),
        evidence=list(dict.fromkeys(line for piece in part.pieces for line in piece.evidence)),
    )


def after_second_pass(rows: TypedRows) -> TableProfile:
    samples = {output.name: output.field.subject.tally.samples for output in rows.outputs}
    found = after_first_pass(rows.shape.part)
    return replace(
        found,
        evidence=[*found.evidence, *rows.shape.evidence, *rows.file_checks.waived],
        columns=rows.columns,
        rows_loaded=rows.count,
        rejects=rows.rejects,
        samples=samples,
    )
