"""R's pls package: partial least squares and principal component regression."""
