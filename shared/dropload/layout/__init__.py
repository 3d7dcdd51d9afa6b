"""Where the table is, and what each line is: a header, a row, a reject or a skipped line."""
