"""The files that R's ``save`` and ``saveRDS`` write."""
