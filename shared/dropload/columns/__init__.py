"""Cells to types and values.

The first pass keeps a `Tally` of the forms in each column. `interpret` chooses a type from it, and
`convert` turns cells into values of that type.
"""
