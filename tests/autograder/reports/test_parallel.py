"""Feedback pages are generated on several cores."""

import pytest

from autograder.errors import AutograderError
from autograder.reports.feedback.parallel import MIN_ITEMS_PER_PROCESS, run_in_parallel


@pytest.mark.parametrize("failing_index", [None, 1, 2])
def test_every_item_is_processed_or_the_error_propagates(tmp_path, failing_index):
    def process_item(index):
        if index == failing_index:
            raise AutograderError("The disk is full.")
        (tmp_path / str(index)).touch()

    indices = range(2 * MIN_ITEMS_PER_PROCESS + 1)
    if failing_index is None:
        run_in_parallel(process_item, indices)
        assert sorted(int(path.name) for path in tmp_path.iterdir()) == list(indices)
    else:
        with pytest.raises(AutograderError, match="disk is full"):
            run_in_parallel(process_item, indices)
