"""Residual shift and tones: a pair's dates are made alike, and what really changed is not."""

import numpy as np
import pytest
from affine import Affine
from scipy import ndimage

from tests.raster.samples import ingest, landscape, utm, write

SIZE = 768
GROUND, OTHER_GROUND = landscape(SIZE), landscape(SIZE, seed=1)
ROWS, COLUMNS = np.indices((SIZE, SIZE))
INSIDE = np.s_[..., 70:-70, 70:-70]


def displaced(values, across, down):
    return np.stack(
        [ndimage.map_coordinates(band, [ROWS - down, COLUMNS - across], mode="reflect") for band in values]
    )


def paired(folder, before, after, **placement):
    dates = (
        write(folder, np.rint(values).clip(2, 255).astype("uint8"), **placement) for values in (before, after)
    )
    return ingest(*dates)


def miss(stored, where=INSIDE):
    return np.abs(np.diff(stored.rgb().astype(float), axis=0))[where].mean()


def misplacement(stored, where=INSIDE):
    """In pixels: the difference between the dates, over what a shift of one pixel makes."""
    before, after = (stored.values(date).astype(float) for date in (0, 1))
    return np.abs(before - after)[where].mean() / np.abs(np.diff(after)).mean()


@pytest.mark.parametrize(("across", "down"), [(0.6, 0), (-2.3, 1.4), (17.3, -24.2), (-61.4, 38.2)])
def test_an_even_shift_is_measured_to_a_tenth_of_a_pixel(tmp_path, across, down):
    stored = paired(tmp_path, displaced(GROUND, across, down), GROUND, **utm())
    found = stored.description.registration

    assert (found.corrected, found.flagged) == (True, False)
    assert found.median == pytest.approx(np.hypot(across, down), abs=0.1)
    assert misplacement(stored) < 0.2
    assert np.array_equal(stored.values(1), np.rint(GROUND).clip(2, 255))
    assert stored.valid(0).sum() == (SIZE - round(abs(across))) * (SIZE - round(abs(down)))
    assert stored.tiles.coverage.sum() * 32**2 == pytest.approx(stored.valid(0).sum())


def test_a_shift_that_varies_across_the_scene_is_followed(tmp_path):
    stored = paired(tmp_path, displaced(GROUND, COLUMNS / 150 - 1, 1.5 * np.sin(ROWS / 250)), GROUND, **utm())
    assert misplacement(stored) < 0.25


def test_only_the_shifted_sheet_of_a_mosaic_is_moved(tmp_path):
    before = np.where(COLUMNS < SIZE // 2, GROUND, displaced(GROUND, 5.4, -3.2))
    stored = paired(tmp_path, before, GROUND, **utm())

    assert set(stored.description.registration.cells) == {"===+++"}
    assert misplacement(stored, np.s_[:, :, :320]) == 0
    assert misplacement(stored, np.s_[:, 10:, 448:-10]) < 0.2


def test_real_change_and_a_moved_ship_do_not_read_as_shift(tmp_path):
    after = np.where(ROWS < 250, OTHER_GROUND, GROUND)
    after[:, 400:500, 140:500] = GROUND[:, 400:500, 128:488]
    stored = paired(tmp_path, GROUND, after, **utm())

    assert not stored.description.registration.corrected
    assert np.array_equal(stored.rgb(), np.rint([GROUND, after]).clip(2, 255))


def test_a_ship_that_fills_several_cells_is_not_moved_back(tmp_path):
    after = GROUND.copy()
    after[:, 256:512, 256:640] = GROUND[:, 256:512, 244:628]
    assert not paired(tmp_path, GROUND, after, **utm()).description.registration.corrected


def test_a_pair_that_is_mostly_rebuilt_is_not_flagged(tmp_path):
    after = np.where((ROWS // 128 % 3 == 1) | (COLUMNS // 128 % 2 == 1), OTHER_GROUND, GROUND)
    assert not paired(tmp_path, GROUND, after, **utm()).description.registration.flagged


def test_a_sheet_that_is_out_of_reach_is_flagged(tmp_path):
    before = np.where(COLUMNS < 448, GROUND, displaced(GROUND, 0, 60))
    found = paired(tmp_path, before, GROUND, **utm()).description.registration

    assert (found.flagged, found.cells[2][:3], found.cells[2][-2:]) == (True, "===", "!!")
    assert "still 6 px or more apart" in found.summary


def test_dates_with_nothing_in_common_are_flagged_and_left(tmp_path):
    stored = paired(tmp_path, GROUND, OTHER_GROUND * 0.6, **utm())

    assert stored.description.registration.flagged
    assert "could not be measured" in stored.description.registration.summary
    assert np.array_equal(stored.rgb()[0], np.rint(GROUND).clip(2, 255))


@pytest.mark.parametrize(
    ("across", "corrected", "flagged"), [(3, False, False), (7, False, True), (12, True, False)]
)
def test_plain_pictures_are_left_as_prepared_unless_they_are_far_apart(tmp_path, across, corrected, flagged):
    stored = paired(tmp_path, displaced(GROUND, across, 0) * 0.8, GROUND)
    found = stored.description.registration

    assert (found.corrected, found.flagged) == (corrected, flagged)
    assert stored.description.dates[0].tones is None


def test_another_season_is_evened_out_but_what_was_built_still_shows(tmp_path):
    before = 255 * (GROUND / 255) ** np.reshape([1.5, 0.8, 1.2], (3, 1, 1)) * 0.8 + 25
    built = COLUMNS < 0.6 * SIZE
    stored = paired(tmp_path, before, np.where(built, OTHER_GROUND + 50, GROUND), **utm())

    assert miss(stored, np.s_[..., ~built]) < 1
    assert miss(stored, np.s_[..., built]) > 45
    assert np.array_equal(stored.values(0), np.rint(before))


def test_four_bands_at_60_cm_match_eight_at_30_cm(tmp_path):
    coarse = displaced(GROUND, 3.4, -2.2).reshape(3, SIZE // 2, 2, SIZE // 2, 2).mean(axis=(2, 4))
    before = np.concatenate([coarse[::-1] ** 1.3, coarse[:1] * 9]).astype("uint16")
    after = np.tile(GROUND[:1] * 5, (8, 1, 1))
    after[[4, 2, 1]] = GROUND * 7 + 150
    after[:, 100:200, 100:400] = 2040
    stored = ingest(
        write(tmp_path, before, **utm(metres=0.6)), write(tmp_path, after.astype("uint16"), **utm(metres=0.3))
    )

    assert stored.description.metres_per_pixel == pytest.approx(0.3, rel=0.01)
    assert stored.description.registration.median == pytest.approx(np.hypot(3.4, 2.2), abs=0.1)
    # What is left is the finer sensor's detail.
    earlier, later = ndimage.gaussian_filter(stored.rgb().astype(float), (0, 0, 2, 2))
    assert np.abs(earlier - later)[:, 250:-20, 20:-20].mean() < 1.5
    assert miss(stored, np.s_[..., 100:200, 100:400]) > 100


def test_colour_is_grey_beside_a_panchromatic_date(tmp_path):
    pan = (GROUND.mean(axis=0, keepdims=True) * 8).astype("uint16")
    stored = ingest(write(tmp_path, pan, **utm()), write(tmp_path, GROUND.astype("uint8"), **utm()))

    assert np.ptp(stored.rgb(), axis=1).max() == 0
    assert miss(stored) < 1


@pytest.mark.parametrize(
    "after",
    [
        utm(x=20, y=10),
        utm(x=20, y=10, metres=1),
        {"crs": "EPSG:4326", "transform": Affine(1e-5, 0, 3.0001, 0, -1e-5, 0)},
    ],
)
def test_the_pixels_of_the_after_file_are_traced_into_the_scene(tmp_path, after):
    marked = np.full((3, 100, 100), 20, "uint8")
    marked[:, 28:36, 12:20] = 250
    stored = ingest(
        write(tmp_path, GROUND[:, :128, :128].astype("uint8"), **utm()), write(tmp_path, marked, **after)
    )
    original = stored.description.original

    centre = np.argwhere(stored.values(1)[0] > 135).mean(axis=0)[::-1] + 0.5
    assert (original.width, original.height) == (100, 100)
    assert Affine(*original.to_scene) @ (16, 32) == pytest.approx(centre, abs=0.5)
