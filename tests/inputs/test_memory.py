import pytest

from hdda.inputs import memory

V1 = {
    "memory.limit_in_bytes": "1000\n",
    "memory.usage_in_bytes": "700\n",
    "memory.stat": "inactive_file 1\ntotal_inactive_file 80\ntotal_active_file 20\n",
}
V2 = {"memory.max": "1000\n", "memory.current": "700\n", "memory.stat": "anon 600\ninactive_file 100\n"}
UNLIMITED = V2 | {"memory.max": "max\n"}


@pytest.mark.parametrize(
    ("membership", "groups", "free"),
    [
        ("0::/", {".": V2}, [400]),
        ("0::/", {".": UNLIMITED}, []),
        ("0::/", {".": {"memory.max": "1000", "memory.current": "1200"}}, [0]),
        ("0::/job/step", {"job": V2, "job/step": UNLIMITED}, [400]),
        ("5:cpu,cpuacct:/job\n4:memory:/job\n0::/job", {"memory/job": V1}, [400]),
        ("4:memory:/docker/hidden", {"memory": V1}, [400]),
    ],
)
def test_free_memory_under_control_groups(tmp_path, membership, groups, free):
    folders = {f"sys/fs/cgroup/{name}": files for name, files in groups.items()}
    for folder, files in (folders | {"proc/self": {"cgroup": membership}}).items():
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (tmp_path / folder / name).write_text(text)
    assert list(memory._free_in_cgroups(tmp_path)) == free


def test_a_system_without_control_groups_has_no_limit(tmp_path):
    assert list(memory._free_in_cgroups(tmp_path)) == []


def test_a_matrix_past_the_containers_limit_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "_free_in_cgroups", lambda: [10**8])
    with pytest.raises(ValueError, match=r"5,000 x 5,000 matrix of 0\.2 GB, but 0\.1 GB"):
        memory.check_fits(5000, 5000, "the correlations", "take fewer columns")
