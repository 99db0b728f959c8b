"""``python -m hdda`` is the ``hdda`` command."""

from hdda.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
