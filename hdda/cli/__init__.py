"""The ``hdda`` command."""
