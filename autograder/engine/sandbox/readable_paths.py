"""The paths that sandboxed code may read: system files and Python packages, except secrets."""

import os
import site
import sys
from collections.abc import Iterator
from importlib.metadata import entry_points
from pathlib import Path

from autograder.engine.sandbox.landlock import READ, READ_DIR, READ_FILE, WRITE_FILE, Rule

SYSTEM_PATHS = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/fonts", "/etc/mime.types", "/etc/os-release"),
    *("/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/ssl/openssl.cnf"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu"),
    *("/sys/fs/cgroup", "/dev/zero", "/dev/random", "/dev/urandom"),
)
PREFIX_SUBPATHS = ("bin", "lib", "lib64", "include", "share/fonts", "share/zoneinfo", "pyvenv.cfg")
# The entry point group in which an installed package lists the paths of its solutions.
SECRET_PATHS_GROUP = "autograder.secret_paths"


def resolve_secret_paths(secret_paths: list[str]) -> set[Path]:
    packages = [path for entry in entry_points(group=SECRET_PATHS_GROUP) for path in entry.load()]
    return {Path(path).resolve() for path in (*secret_paths, *packages)}


def build_read_rules(excluded: set[Path], link_directory: Path) -> list[Rule]:
    """Build Landlock's read rules, and remove directories outside any installation from `sys.path`.

    Such a directory, as an editable install adds, is a checkout with its history and possibly a
    course. Only its packages stay importable, through symlinks in `link_directory`.
    """
    roots = [Path(path) for path in SYSTEM_PATHS]
    roots += [Path(p, part) for p in {sys.prefix, sys.base_prefix} for part in PREFIX_SUBPATHS]
    if site.ENABLE_USER_SITE:
        roots.append(Path(site.getusersitepackages()))
    roots = [root.resolve() for root in roots]
    rules = [(os.devnull, READ_FILE | WRITE_FILE), (str(link_directory), READ)]

    for entry in [entry for entry in sys.path if entry != str(link_directory)]:
        directory = Path(entry).resolve()
        if any(directory.is_relative_to(root) for root in roots) and directory not in excluded:
            rules.append((str(directory), READ_DIR))
            continue
        sys.path.remove(entry)
        for item in _find_importable(directory, only_packages=directory in excluded):
            if item not in excluded and not (link_directory / item.name).exists():
                (link_directory / item.name).symlink_to(item)
                roots.append(item)
    return rules + [
        (str(path), READ) for root in set(roots) for path in _exclude_paths(root, excluded)
    ]


def _find_importable(directory: Path, only_packages: bool) -> Iterator[Path]:
    for item in directory.iterdir() if directory.is_dir() else ():
        is_module = item.suffix in (".py", ".so", ".libs", ".dist-info") and not only_packages
        if is_module or os.path.isfile(item / "__init__.py"):
            yield item.resolve()


def _exclude_paths(root: Path, excluded: set[Path]) -> Iterator[Path]:
    """Landlock has no deny rules, so allow the children of a directory that contains a secret."""
    if root in excluded:
        return
    if not any(secret.is_relative_to(root) for secret in excluded):
        yield root
        return
    for child in root.iterdir():
        if not child.is_symlink():
            yield from _exclude_paths(child, excluded)
