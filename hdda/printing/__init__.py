"""R's layout of numbers, vectors and tables."""
