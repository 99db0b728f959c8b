"""Users' files in and out: delimited text, sheets and R's files."""
