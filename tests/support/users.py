"""Command prefixes with which root runs the grader as an unprivileged user."""

import os
import sys
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]
NOBODY_UID = 65534


def expose_python_to_all_users(command, directory):
    """Wrap `command` in a mount namespace in which every user can read Python and the repository.

    They may be in a private home directory, whose other contents stay hidden. Mount points are
    created in `directory`.
    """
    required = {Path(sys.base_prefix), Path(sys.prefix), REPOSITORY_ROOT}
    private = {p for path in required for p in path.parents if not p.stat().st_mode & 0o001}
    script = []
    for index, private_directory in enumerate(sorted(private)):
        (view := directory / f"view{index}").mkdir()
        script += [
            f"mount --rbind '{private_directory}' '{view}'",
            f"mount -t tmpfs -o mode=755 none '{private_directory}'",
        ]
        for path in sorted(path for path in required if private_directory in path.parents):
            path_in_view = view / path.relative_to(private_directory)
            script += [f"mkdir -p '{path}'", f"mount --rbind '{path_in_view}' '{path}'"]
        script.append(f"umount --lazy '{view}'")
    return ["unshare", "--mount", "sh", "-ec", "\n".join([*script, 'exec "$@"']), "sh", *command]


def wrap_as_nobody(command, directory):
    """Give `directory` to the user `nobody`, and wrap `command` to run as that user."""
    for path in [directory, *directory.rglob("*")]:
        os.chown(path, NOBODY_UID, NOBODY_UID, follow_symlinks=False)
    setpriv = f"setpriv --reuid {NOBODY_UID} --regid {NOBODY_UID} --clear-groups"
    return expose_python_to_all_users([*setpriv.split(), *command], directory)
