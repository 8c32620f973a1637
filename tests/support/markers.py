"""A pytest plugin that applies the `browser` and `slow` markers that a test's fixtures imply."""

import pytest

MARKER_FIXTURES = {
    "browser": {"browser", "firefox"},
    "slow": {"colab_python", "released", "sample", "site"},
}


@pytest.hookimpl(tryfirst=True)  # before `-m` deselects
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        for marker, fixtures in MARKER_FIXTURES.items():
            if fixtures.intersection(getattr(item, "fixturenames", ())):
                item.add_marker(marker)
