"""hdda's own functions: those with no counterpart in R."""
