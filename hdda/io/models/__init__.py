"""Saved models: `archive` holds a tree of plain data, and `layouts` turns a fit into such a tree and back."""
