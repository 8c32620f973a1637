"""Adds what a new version needs to the book's settings, where an instructor has edited them."""

import io
import json
from collections.abc import Collection

from ruamel.yaml import YAML, YAMLError

from autograder.errors import AutograderError


def with_additions(name: str, theirs: str, ours: str, known_files: Collection[str]) -> str:
    """`known_files` were installed earlier, so one that their contents lack was taken out."""
    try:
        match name:
            case "_config.yml":
                return theirs.replace("book.site", "mlstrategy_course.site")
            case "_toc.yml":
                return _with_new_chapters(theirs, ours, known_files)
            case "package.json":
                return _with_new_packages(theirs, ours)
    except (YAMLError, ValueError, LookupError, TypeError) as error:
        said = " ".join(str(error).split())
        raise AutograderError(f"Correct {name}, and upgrade again: {said}") from error
    return theirs


def _with_new_packages(theirs: str, ours: str) -> str:
    manifest, needed = json.loads(theirs), json.loads(ours)["dependencies"]
    if needed.keys() <= manifest["dependencies"].keys():
        return theirs
    manifest["dependencies"] = needed | manifest["dependencies"]
    return json.dumps(manifest, indent=2) + "\n"


def _with_new_chapters(theirs: str, ours: str, known_files: Collection[str]) -> str:
    yaml = YAML()  # keeps their comments
    yaml.indent(mapping=2, sequence=4, offset=2)
    contents, added = yaml.load(theirs), False
    for part in yaml.load(ours)["parts"]:
        files = [chapter["file"] for chapter in part["chapters"]]
        new = [{"file": f} for f in files if f"{f}.md" not in known_files and f not in theirs]
        if new:
            added = True
            _chapters_of(contents, part).extend(new)
    if not added:
        return theirs
    yaml.dump(contents, text := io.StringIO())
    return text.getvalue()


def _chapters_of(contents: dict, part: dict) -> list:
    """Their list for our `part`. A new part goes after the last numbered one."""
    if "parts" not in contents:
        return contents["chapters"]
    parts = contents["parts"]
    for each in parts:
        if each.get("caption") == part["caption"]:
            return each["chapters"]
    after = max((at for at, each in enumerate(parts) if each.get("numbered")), default=-1)
    parts.insert(after + 1, {**part, "chapters": []})
    return parts[after + 1]["chapters"]
