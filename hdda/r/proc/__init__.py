"""The pROC package: ROC curves, their areas, intervals and comparisons."""

from hdda.r.proc import drawing as drawing  # registers plot(), also for a curve that was unpickled
