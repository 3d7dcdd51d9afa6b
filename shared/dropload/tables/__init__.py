"""The tables that rows go into: their columns, and moving rows in and out."""
