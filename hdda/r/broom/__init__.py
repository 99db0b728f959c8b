"""broom: results as plain tables."""
