"""Functions under R's names, a module or folder for each R package."""
