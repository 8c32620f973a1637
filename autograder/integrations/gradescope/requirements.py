"""Pins the packages that the container installs to the locally installed versions."""

import re
import sys
import tomllib
from importlib import metadata
from importlib.resources import files

from autograder.engine.plan import Plan
from autograder.errors import PreconditionError
from autograder.notebook.static_analysis import find_imported_modules, parse_nodes

# A student may import these although the assignment does not.
COMMON_PACKAGES = ("ipywidgets", "pandas", "scikit-learn", "scipy", "seaborn", "sympy")
# Of the grader's own dependencies, these affect scores. Pinning the rest would break builds.
SCORING_PACKAGES = ("ipython", "matplotlib", "nbgrader", "numpy")


def build_requirements(plans: list[Plan], extra_packages: tuple[str, ...]) -> str:
    """Return the text of requirements.txt."""
    installed = {
        _normalize_name(each.name): each
        for each in list(metadata.distributions())[::-1]
        if each.name
    }
    pins = {
        name: f"{name}=={each.version.partition('+')[0]}"
        for name, each in installed.items()
        if _is_from_package_index(each)
    }
    providers = metadata.packages_distributions()
    imported = {
        _normalize_name(name)
        for module in _find_external_imports(plans)
        for name in providers.get(module, ())
    }
    requirements_text = b"\n".join(
        plan.support_files.get("requirements.txt", b"") for plan in plans
    )
    listed_names = re.findall(r"(?m)^\s*(\w[\w.-]*)", requirements_text.decode(errors="replace"))
    required = (
        imported
        | {*map(_normalize_name, extra_packages)}
        | (installed.keys() & map(_normalize_name, listed_names))
    )
    if unpinned := sorted(required - pins.keys()):
        raise PreconditionError(
            f"Gradescope would have to install {unpinned[0]}, which is not installed here from a "
            "package index. Install it from one, or put its modules in the assignment's source."
        )
    project = tomllib.loads((files("autograder") / "pyproject.toml").read_text(encoding="utf-8"))
    pinned = sorted(
        pins[name] for name in required | (pins.keys() & {*COMMON_PACKAGES, *SCORING_PACKAGES})
    )
    return "\n".join([*project["project"]["dependencies"], *pinned, ""])


def _normalize_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _is_from_package_index(distribution: metadata.Distribution) -> bool:
    """Exclude local installs and this grader, whose names may be someone else's on an index."""
    is_from_conda = (distribution.read_text("INSTALLER") or "").strip() == "conda"
    is_autograder_package = any(
        "autograder" in (entry.name, entry.group.partition(".")[0])
        for entry in distribution.entry_points
    )
    return not is_autograder_package and (
        is_from_conda or distribution.read_text("direct_url.json") is None
    )


def _find_external_imports(plans: list[Plan]) -> set[str]:
    modules: set[str] = set()
    for plan in plans:
        support_files = plan.support_files | plan.editable_files
        cells = (cell for notebook in plan.notebooks for cell in notebook.cells if cell.is_code)
        code = [text for cell in cells for text in (cell.solution_text, cell.cell["source"])]
        code += [
            text.decode(errors="replace") for n, text in support_files.items() if n.endswith(".py")
        ]
        nodes = (node for text in code for node in parse_nodes(text))
        top_level_modules = {module.partition(".")[0] for module in find_imported_modules(nodes)}
        modules |= top_level_modules - {
            name.partition("/")[0].removesuffix(".py") for name in support_files
        }
    return modules - sys.stdlib_module_names - {"autograder"}
