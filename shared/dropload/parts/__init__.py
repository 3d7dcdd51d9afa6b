"""The first pass over a file: its tables, and what their columns hold."""
