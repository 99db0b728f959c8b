"""R's boot package."""
