"""Error analysis in the reader's own words."""

import hashlib
from collections.abc import Mapping

from IPython.display import HTML

from mlstrategy.forms import _form


def tag_mistakes(mistakes: Mapping[str, str], error: float) -> HTML:
    """Have the reader sort mistakes into categories that they invent, and tally each ceiling.

    `mistakes` maps each example to a line about it. `error` is that of the set they are drawn from.
    """
    # A new edition may show other mistakes, to which the old tags would not apply.
    edition = hashlib.sha256("\n".join(mistakes).encode()).hexdigest()[:8]
    settings = {"mistakes": list(mistakes.items()), "error": float(error), "edition": edition}
    return _form("tagging-form", settings, ["tagging.js"])
