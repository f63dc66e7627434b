import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as reference
from shapely import box

from tilewise.errors import InvalidInputError, TooLargeError
from tilewise.exchange.coco import read_coco
from tilewise.raster.outlines import rasterise
from tilewise.raster.source import Source

quick = settings(derandomize=True, deadline=None, database=None, max_examples=80)
SQUARE = [[1, 1, 5, 1, 5, 5, 1, 5]]


def document(segmentation=SQUARE, *, width=40, height=30, **annotation):
    return {
        "images": [{"id": 1, "file_name": "a.jpg", "width": width, "height": height}],
        "categories": [{"id": 3, "name": "airplane"}],
        "annotations": [
            {"id": 7, "image_id": 1, "category_id": 3, "segmentation": segmentation} | annotation
        ],
    }


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("coco") / "key"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return read_coco(Source(path, "labels.json"))

    return read


def only_outline(coco):
    return coco.images[0].annotations[0].outline()


def pixels_of(outline, shape):
    x, y, window = rasterise(outline)
    pixels = np.zeros(shape, dtype=bool)
    pixels[y : y + window.shape[0], x : x + window.shape[1]] = window
    return pixels


def test_annotations_are_grouped_by_image_and_empty_images_kept(read):
    content = document(image_id="1")
    content["images"].append({"id": "b", "file_name": "hëliport.png"})
    content["categories"].append({"id": 0, "name": "ship"})
    coco = read(json.dumps(content, ensure_ascii=False).encode("utf-8-sig"))
    assert coco.categories == ["airplane", "ship"]
    first, second = coco.images
    assert [(each.category, each.is_box) for each in first.annotations] == [("airplane", False)]
    assert (first.width, first.height) == (40, 30)
    assert (second.file_name, second.width, second.annotations) == ("hëliport.png", None, [])
    assert only_outline(coco).equals(box(1, 1, 5, 5))


@pytest.mark.parametrize(
    ("polygons", "area"),
    [
        ([[0, 0, 4, 4, 4, 0, 0, 4]], 8),
        ([*SQUARE, [3, 1, 7, 1, 7, 5, 3, 5]], 24),
        ([*SQUARE, [9, 9, 12, 12]], 16),
        ([[38, -5, 50, -5, 50, 2, 38, 2]], 4),
        ([[0, 0, 9, 0, 9, 9, 0, 9, 0, 0, 3, 3, 3, 6, 6, 6, 6, 3, 3, 3]], 72),
    ],
    ids=["crossed", "overlapping", "stray-line", "past-the-edge", "keyhole"],
)
def test_polygons_are_repaired_merged_and_clipped(read, polygons, area):
    outline = only_outline(read(document(polygons)))
    assert outline.is_valid
    assert outline.area == area


@quick
@given(
    arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9), fill=st.nothing()).filter(np.any),
    st.sampled_from([1, 7, 60]),
)
def test_both_forms_of_run_lengths_agree_with_pycocotools(read, pattern, scale):
    pixels = pattern.repeat(scale, 0).repeat(scale, 1)
    height, width = pixels.shape
    edges = np.flatnonzero(np.diff(pixels.ravel("F"), prepend=False))
    plain = {"size": [height, width], "counts": np.diff([0, *edges, pixels.size]).tolist()}
    text = reference.encode(np.asfortranarray(pixels, dtype=np.uint8))["counts"]
    assert reference.frPyObjects(plain, height, width)["counts"] == text
    for segmentation in (plain, plain | {"counts": text.decode()}):
        outline = only_outline(read(document(segmentation, width=width, height=height)))
        assert np.array_equal(pixels_of(outline, pixels.shape), pixels)


@pytest.mark.parametrize(
    ("segmentation", "cause"),
    [
        ([[1, 2] * 1_000_000], "limit of 100,000 points"),
        ([[1, 1, 5, 5, 9, 9]], "no area"),
        ([[50, 50, 60, 50, 60, 60]], "no area"),
        ([[1, 1, 5, 1, 5]], "odd count"),
        ([[1, 1, 5, 1, 5, float("nan")]], "finite number"),
        ("mask.png", "faulty segmentation"),
        ({"counts": [1200]}, "size: field required"),
        ({"size": [30, 40], "counts": [1200]}, "no area"),
        ({"size": [30, 40], "counts": [5, 5]}, "do not add up"),
        ({"size": [30, 40], "counts": [1300, -100]}, "do not add up"),
        ({"size": [30, 40], "counts": "not run lengths"}, "do not add up"),
        ({"size": [40, 30], "counts": [0, 1200]}, "mask of 30 × 40"),
    ],
)
def test_a_faulty_annotation_is_named_only_when_it_is_used(read, segmentation, cause):
    coco = read(document(segmentation, bbox=[1, 1, 4, 4]))
    assert coco.images[0].annotations[0].name == "Annotation 7 of labels.json (on a.jpg)"
    with pytest.raises(InvalidInputError, match=cause):
        only_outline(coco)


@pytest.mark.parametrize("segmentation", [None, [], [[]]])
def test_an_annotation_with_no_segmentation_is_its_box(read, segmentation):
    (annotation,) = read(document(segmentation, bbox=[1, 2, 4, 5])).images[0].annotations
    assert annotation.is_box
    assert annotation.outline().equals(box(1, 2, 5, 7))


def test_run_lengths_cost_by_the_object_and_not_by_the_image(read):
    def outline(inside):
        counts = [10**9, inside, 9 * 10**9 - inside]
        return only_outline(read(document({"size": [10**5] * 2, "counts": counts}, width=None, height=None)))

    assert outline(3).equals(box(10_000, 0, 10_001, 3))
    with pytest.raises(TooLargeError):
        outline(10**9)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"images": [\n{"id" 1', "line 2, column 7"),
        (b"\x89PNG\r\n", "not text in UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        ([{"image_id": 1, "score": 0.9}], "not COCO"),
        ({"type": "FeatureCollection", "features": []}, "images: field required"),
        (document() | {"images": [{"id": 1}]}, r"images\[0\]\.file_name"),
        (document() | {"categories": [{"id": 3, "name": "a\0"}]}, r"categories\[0\]\.name"),
        (document(image_id=2), "refers to image 2"),
        (document(category_id=9), "refers to category 9"),
        (document() | {"images": document()["images"] * 2}, "two images with the id 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_coco_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InvalidInputError, match=cause) as refusal:
        read(content)
    assert "labels.json" in str(refusal.value)


@quick
@given(
    st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=3), st.lists)
    | st.lists(st.lists(st.integers(-5, 45), min_size=6, max_size=12), max_size=3)
    | st.fixed_dictionaries(
        {"size": st.just([30, 40]), "counts": st.text("0123PQRo~") | st.lists(st.integers())}
    )
)
def test_any_segmentation_is_refused_or_valid(read, segmentation):
    try:
        outline = only_outline(read(document(segmentation)))
    except InvalidInputError:
        return
    assert outline.is_valid
    assert box(0, 0, 40, 30).covers(outline)


@pytest.mark.skipif("TILEWISE_TEST_DATA" not in os.environ, reason="TILEWISE_TEST_DATA is not set")
def test_real_aircraft_cover_the_pixels_that_pycocotools_gives():
    path = Path(os.environ["TILEWISE_TEST_DATA"], "aircraft", "annotations.json")
    records = json.loads(path.read_bytes())
    overlaps = []
    for image, listed in zip(read_coco(Source(path, path.name)).images, records["images"], strict=True):
        own = [record for record in records["annotations"] if record["image_id"] == listed["id"]]
        for annotation, record in zip(image.annotations, own, strict=True):
            if annotation.category == "airplane":
                shape = (image.height, image.width)
                ours = reference.encode(np.asfortranarray(pixels_of(annotation.outline(), shape), np.uint8))
                theirs = reference.merge(reference.frPyObjects(record["segmentation"], *shape))
                overlaps.append(reference.iou([ours], [theirs], [0]).item())
    assert len(overlaps) == 757
    assert min(overlaps) > 0.9
    assert np.mean(overlaps) > 0.98
