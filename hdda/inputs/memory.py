"""Refusing a matrix that would not fit in memory, before any work is done."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

# Anything smaller is not worth asking the system about.
_SMALL_BYTES = 2**27


class _CgroupFiles(NamedTuple):
    """Where one version of Linux's control groups reports on memory."""

    mount: str
    limit: str
    usage: str
    stat_prefix: str  # of the lines in memory.stat that include the groups below


_CGROUP_V1 = _CgroupFiles("sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_")
_CGROUP_V2 = _CgroupFiles("sys/fs/cgroup", "memory.max", "memory.current", "")


def check_fits(rows: int, columns: int, what: str, advice: str) -> None:
    """Raise a ValueError that gives the size of a float64 matrix larger than the free memory."""
    size = 8 * rows * columns
    if (free := free_bytes_if_short(size)) is not None:
        raise ValueError(
            f"{what} would be a {rows:,} x {columns:,} matrix of {size / 1e9:,.1f} GB, "
            f"but {free / 1e9:,.1f} GB of memory is free: {advice}"
        )


def free_bytes_if_short(size: int) -> int | None:
    """The free memory, if it is less than ``size`` bytes."""
    if size < _SMALL_BYTES:
        return None
    import psutil

    free = min([psutil.virtual_memory().available, *_free_in_cgroups()])
    return free if size > free else None


def _free_in_cgroups(root: Path = Path("/")) -> Iterator[int]:
    """The bytes left under each limit that a container or a batch scheduler puts on this process."""
    try:
        memberships = (root / "proc/self/cgroup").read_text(errors="surrogateescape").splitlines()
    except OSError:  # not Linux
        return
    for line in memberships:
        _, controllers, name = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        files = _CGROUP_V1 if controllers else _CGROUP_V2
        # Every ancestor's limit binds too. A container often sees only its own group, mounted as the top.
        group = PurePosixPath(name.lstrip("/"))
        for level in (group, *group.parents):
            free = _free_in_cgroup(root / files.mount / level, files)
            if free is not None:
                yield free


def _free_in_cgroup(folder: Path, files: _CgroupFiles) -> int | None:
    """None if the group is hidden or has no limit. Cached files count as free: the kernel can drop them."""
    try:
        limit, usage = (int((folder / name).read_text()) for name in (files.limit, files.usage))
    except (OSError, ValueError):  # version 2 writes "max" for no limit
        return None
    try:
        stat = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
    except OSError:  # some sandboxes report only the limit and the usage
        stat = {}
    cached = sum(int(stat.get(files.stat_prefix + key, 0)) for key in ("active_file", "inactive_file"))
    return max(limit - usage + cached, 0)
