from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from sklearn.metrics import jaccard_score

from mlstrategy.ocr.boxes import Box, ink_is_light, patch
from mlstrategy.ocr.ceiling import PERFECT, perfect_classify, perfect_segment
from mlstrategy.ocr.detection import HEIGHTS, HeatMap, word_shaped
from mlstrategy.ocr.pictures import annotated
from mlstrategy.ocr.pipeline import Pipeline, train_pipeline, word_f1
from mlstrategy.ocr.scenes import Scene, samples, street_scenes
from mlstrategy.ocr.synthesis import TRAINING_FONTS, UNSEEN_FONTS, Recipe, lettering, paint

ORACLE = Pipeline(**PERFECT)
boxes = st.builds(
    lambda left, top, width, height: Box(left, top, left + width, top + height),
    *[st.integers(0, 9)] * 2,
    *[st.integers(1, 9)] * 2,
)


@pytest.fixture(scope="module")
def scenes():
    return street_scenes(12, np.random.default_rng(0))


@pytest.fixture(scope="module")
def trained():
    rng = np.random.default_rng(1)
    return train_pipeline(samples(900, rng), rng)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(boxes, boxes)
def test_overlap_is_the_jaccard_index_of_the_pixels(a, b):
    masks = np.zeros((2, 20, 20), int)
    for mask, box in zip(masks, (a, b), strict=True):
        mask[box.top : box.bottom, box.left : box.right] = 1
    assert a.overlap(b) == pytest.approx(jaccard_score(*masks.reshape(2, -1)))


@pytest.mark.parametrize("font", TRAINING_FONTS + UNSEEN_FONTS)
def test_the_labels_say_where_the_ink_is(font):
    rng = np.random.default_rng(0)
    stencil, word = lettering("HIM", 32, Recipe(fonts=(font,), distortion=0), rng)
    ink = np.asarray(stencil) > 127
    rows = np.flatnonzero(ink.any(axis=1))
    assert (rows[0], rows[-1] + 1) == pytest.approx((word.box.top, word.box.bottom), abs=1)
    assert not ink[:, np.round(word.cuts).astype(int)].any()
    assert all(patch(stencil, box, (4, 4)).mean() > 0.1 for box in word.letter_boxes)


@pytest.mark.parametrize("shade", [30, 220])
def test_ink_stands_out_and_its_shade_is_recognized(shade):
    rng = np.random.default_rng(0)
    picture = Image.new("L", (200, 80), shade)
    word = paint(picture, *lettering("EXIT", 20, Recipe(), rng), (30, 20), rng)
    assert np.ptp(patch(picture, word.box, (20, 60))) > 0.3
    assert ink_is_light(picture, word.box) == (shade < 128)


def test_a_seed_fixes_the_scenes(scenes):
    assert street_scenes(2, np.random.default_rng(0)) == scenes[:2]


def test_expansion_merges_fragments_and_the_shape_filter_drops_specks():
    layers = np.zeros((len(HEIGHTS), 100, 200))
    layers[1, 29:31, 20:50] = layers[1, 29:31, 56:90] = layers[1, 70:72, 150:154] = 1
    assert len(HeatMap(layers).regions(0.5, reach=0)) == 3
    word, speck = HeatMap(layers).regions(0.5, reach=4)
    assert word == (20, 30 - HEIGHTS[1] / 2, 90, 30 + HEIGHTS[1] / 2)
    assert word_shaped(word) and not word_shaped(speck)


@pytest.mark.slow
def test_the_trained_pipeline_reads_signs_from_the_pixels_alone(trained, scenes):
    right = 0
    for scene in scenes:
        read = {reading.text for reading in trained.read(Scene(scene.picture, words=[]))}
        right += len(read & {word.text for word in scene.words})
    assert right >= 12
    assert trained.tally(scenes)[:, 0].sum() == right
    assert trained.read(Scene(Image.new("L", (120, 80), 128), words=[])) == []


def test_missed_and_invented_words_both_lower_the_score(scenes):
    missing = replace(ORACLE, detect=lambda scene: ORACLE.detect(scene)[:1])
    repeating = replace(ORACLE, detect=lambda scene: ORACLE.detect(scene) * 2)
    assert word_f1(ORACLE.tally(scenes)) == 1
    assert word_f1(missing.tally(scenes)) == pytest.approx(1 / 2)
    assert word_f1(repeating.tally(scenes)) == pytest.approx(2 / 3)


def test_an_oracle_does_not_recover_what_an_earlier_stage_lost(scenes):
    scene, word = scenes[0], scenes[0].words[0]
    clipped = word.box._replace(right=word.cuts[2])
    assert perfect_classify(scene, perfect_segment(scene, clipped)) == word.text[:2]
    assert perfect_classify(scene, [word.box]) == "?"


def test_the_picture_marks_right_and_wrong_readings(scenes):
    first, second, _ = ORACLE.read(scenes[0])
    (ax,) = annotated(scenes[0], [first, second._replace(text="XQ")]).axes
    assert [text.get_text() for text in ax.texts] == [f"{first.text} ✓", "XQ ✗"]
