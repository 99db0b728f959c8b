"""Refusing a matrix that would not fit in memory, before any work is done."""

# Anything smaller is not worth asking the system about.
_SMALL_BYTES = 2**27


def check_fits(rows: int, columns: int, what: str, advice: str) -> None:
    """Raise a ValueError that gives the size of a float64 matrix larger than the free memory."""
    size = 8 * rows * columns
    if size < _SMALL_BYTES:
        return
    import psutil

    free = psutil.virtual_memory().available
    if size > free:
        raise ValueError(
            f"{what} would be a {rows:,} x {columns:,} matrix of {size / 1e9:,.1f} GB, "
            f"but {free / 1e9:,.1f} GB of memory is free: {advice}"
        )
