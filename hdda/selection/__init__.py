"""Feature scores and thresholds on arrays: local fdr, Higher Criticism and their kin."""
