import numpy as np
import pytest
from matplotlib.colors import to_hex

from mlstrategy import diagrams
from mlstrategy.figures import COLOURS
from mlstrategy.widgets.svg import TRUE_COLOUR, to_svg


def test_an_arrow_leaves_a_box_at_its_edge():
    box = diagrams.Box(50, 20, 20, 10)
    assert box.towards((90, 20)) == box.right
    assert box.towards((50, 0)) == box.top
    assert box.towards((60, 40)) == (52.5, 25)


def test_splits_are_drawn_to_scale():
    _, ax = diagrams.canvas()
    parts = [("train", 3, "train"), ("dev", 1, "dev")]
    train, dev = diagrams.splits(ax, 10, parts, left=0, right=100)
    assert (train.width, dev.width) == pytest.approx((75, 25), abs=0.5)
    assert [to_hex(part.get_edgecolor()).upper() for part in ax.patches] == [
        COLOURS["train"],
        COLOURS["dev"],
    ]


def test_a_dropped_unit_loses_its_weights():
    _, ax = diagrams.canvas()
    diagrams.network(ax, [2, 3, 1], diagrams.Box(50, 25, 80, 40), dropped={(1, 0)})
    assert [len(layer.get_segments()) for layer in ax.collections] == [4, 2]


def test_the_ladder_picks_out_the_widest_rise_and_fits_its_canvas():
    errors = {"Human": 0.01, "Train": 0.03, "Training-dev": 0.1, "Dev": 0.01}
    fig, ax = diagrams.ladder(errors, ["avoidable bias", "variance", "data mismatch"])
    assert [text.get_text() for text in ax.texts if text.get_weight() == "bold"] == ["variance"]
    for text in ax.texts:
        assert all(fig.bbox.contains(*corner) for corner in text.get_window_extent().corners())


def test_a_picture_keeps_its_colours_without_pinning_the_rest():
    fig, ax = diagrams.canvas()
    diagrams.picture(ax, 10, 10, np.zeros(256))
    diagrams.box(ax, 50, 10, "Network")
    svg = to_svg(fig)
    assert "<image" in svg
    assert TRUE_COLOUR not in svg
