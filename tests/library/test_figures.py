import numpy as np

from mlstrategy.figures import COLOURS, figure, gallery, level, log_axis, percent
from mlstrategy.widgets.layout import SharedLayout


def test_axes_read_as_plain_numbers_and_percentages():
    fig, ax = figure(xlabel="Frames")
    log_axis(ax, [100, 10_000])
    log_axis(ax, [0.005, 0.07], "y")
    percent(ax)
    level(ax, 0.02, "Bayes")
    fig.draw_without_rendering()
    assert [label.get_text() for label in ax.get_xticklabels()] == ["100", "10,000"]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["0.5%", "7%"]
    assert ax.get_xlabel() == "Frames"
    assert ax.lines[0].get_color() == COLOURS["bayes"]


def test_a_gallery_shows_every_picture_on_one_scale():
    (ax,) = gallery(np.linspace(0, 1, 5)[:, None] * np.ones(64), "abcde", 3, shades=(1, 0)).axes
    assert [image.get_array()[0, 0] for image in ax.images] == [1, 0.75, 0.5, 0.25, 0]
    assert [text.get_text() for text in ax.texts] == list("abcde")


def test_frames_that_share_a_layout_sit_where_each_would_alone():
    def frame(name):
        fig, ax = figure(xlabel="Error", xlim=(0, 1))
        ax.barh([name], [0.5])
        return fig

    shared = SharedLayout()
    for name in ("short", "short", "a far longer label than that"):
        alone, together = frame(name), frame(name)
        shared.apply(together)
        for fig in (alone, together):
            fig.draw_without_rendering()
        assert np.allclose(together.axes[0].bbox.extents, alone.axes[0].bbox.extents, atol=1)
