"""Small invented files, model-labelled, each in a form that is known to break loaders."""

import json
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

import dropload

CASES = [path for path in sorted((Path(__file__).parents[1] / "cases").iterdir()) if path.suffix != ".json"]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path):
    expected = json.loads(path.with_suffix(".expected.json").read_text("utf-8"), parse_float=Decimal)
    if "refuse" in expected:
        with pytest.raises(dropload.Held, match=f"(?i){expected['refuse']}"):
            dropload.read(path)
        return
    reading = dropload.read(path)
    columns = [column for column in reading.profile.tables[0].columns if column.position]
    rows = reading.frame.select(column.name for column in columns).rows()
    assert [column.header for column in columns] == expected["columns"]
    assert [[cell.isoformat() if isinstance(cell, date) else cell for cell in row] for row in rows] == expected["rows"]
    assert [reject.line for reject in reading.rejects] == expected["rejected_lines"]
