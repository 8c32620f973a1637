"""A student's Python: a new environment with the listed packages, and nothing else."""

import sysconfig
import venv
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement


def clean_python(folder: Path, requirements: str) -> Path:
    """Packages are linked from this environment, so that no download is needed."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    wanted, seen = [Requirement(line) for line in requirements.splitlines()], set()
    wanted = [r for r in wanted if r.marker is None or r.marker.evaluate()]
    while wanted:
        requirement = wanted.pop()
        package = metadata.distribution(requirement.name)
        assert requirement.specifier.contains(package.version, prereleases=True)
        if package.name in seen:
            continue
        seen.add(package.name)
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(package.locate_file(top))
        needs = map(Requirement, package.requires or [])
        wanted += [r for r in needs if r.marker is None or r.marker.evaluate({"extra": ""})]
    return folder / "bin" / "python"
