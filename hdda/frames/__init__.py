"""Users' tables and columns, read as R would see them."""
