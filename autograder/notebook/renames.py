"""Identifies a renamed notebook by its cells."""

from collections.abc import Iterable, Mapping


def match_renamed_notebooks(
    before: Mapping[str, Iterable[str]], after: Mapping[str, Iterable[str]]
) -> dict[str, str]:
    """Map each notebook id in `after` to its id in `before`, where it had one.

    Both arguments hold grade ids by notebook id. A new name matches a name that is no longer used
    if at least half of its grade ids were in that notebook.
    """
    matches = {name: name for name in after if name in before}
    for name in sorted(after.keys() - before.keys()):
        grade_ids = set(after[name])
        unmatched = sorted(before.keys() - matches.values())
        overlaps = {old: len(grade_ids.intersection(before[old])) for old in unmatched}
        if overlaps and 2 * max(overlaps.values()) >= max(len(grade_ids), 1):
            matches[name] = max(overlaps, key=overlaps.__getitem__)
    return matches
