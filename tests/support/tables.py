"""A file's tables as a feed's load sees them, with no database."""

import io
from collections import Counter

from dropload.feeds import Settings
from dropload.formats.content import Content
from dropload.parts.scan import scan
from dropload.recipe import Guide


def parts_of(content, after=(), recipes=(), table_settings=None, **settings):
    """`after` are the feed's earlier files, whose recipes guide this one."""
    recipes = {recipe.outline: recipe for recipe in recipes}
    for earlier in [*after, content]:
        data = earlier.encode() if isinstance(earlier, str) else earlier
        guide = Guide(Settings.of(settings), list(recipes.values()), table_settings)
        found = scan(Content(lambda data=data: io.BytesIO(data), len(data)), guide)
        if found.hold:
            raise found.hold
        recipes.update({part.outline: part.recipe for part in found.parts})
    return found.parts


def cells_of(part):
    """Its rows as text, with `_section` and `_parent_key` last."""
    columns = [*part.pieces[0].sources, *(name for name in ("_section", "_parent_key") if name in part.tallies)]
    return [row for frame in part.frames() for row in frame.select(columns).rows()]


def shapes_of(parts):
    return [(part.outline.name, ",".join(part.outline.headers) or part.outline.width, part.rows) for part in parts]


def assert_every_line_is_accounted_for(parts, text):
    """Each table's layout names each line once."""
    for piece in (piece for part in parts for piece in part.pieces):
        spans = [(lines.first_line, lines.last_line) for lines in piece.layout.skipped]
        spans += [(reject.line, reject.last_line) for reject in piece.rejects]
        spans += [span for frame in piece.frames() for span in frame.select("_line", "_last_line").rows()]
        lines = [*piece.layout.header_lines, *(line for first, last in spans for line in range(first, last + 1))]
        assert Counter(lines) == Counter(range(1, len(text.splitlines()) + 1))
