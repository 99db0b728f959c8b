"""R's formulas: text to terms, terms and data to a design."""
