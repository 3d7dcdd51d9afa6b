"""The second pass over a part: its fields, their typed rows, and a clean copy of those."""
