"""Formats scores for pages and exports."""


def format_score(score: float, decimal_places: int = 2) -> str:
    return f"{score:.{decimal_places}f}".rstrip("0").rstrip(".")
