"""Reading scans that several models made of overlapping tiles."""

import numpy as np
import pytest

from tilewise.files import FileStore
from tilewise.models.scans import FRESH, NEVER, LatestScans, ScanStore, Weights

OLD, LIVE, NEWER = (Weights(number, f"key{number}", "unet") for number in (1, 2, 3))


@pytest.fixture
def store(tmp_path):
    return ScanStore(FileStore(tmp_path), project_id=1)


def write(store, weights, ids):
    values = np.full(len(ids), weights.number, np.float32)
    store.write(weights, np.array(ids), {"response": values, "embedding": values[:, None]})


def read(store, ids):
    arrays = {"response": np.zeros(len(ids)), "embedding": np.zeros((len(ids), 1))}
    return LatestScans(store, np.array(ids), live=LIVE, into=arrays), arrays


def test_the_live_model_outranks_any_other_and_alone_gives_embeddings(store):
    for weights, ids in (
        (NEWER, [2, 3, 99]),
        (LIVE, [3, 4]),
        (OLD, [1, 2, 3, 4]),
        (Weights(4, "key4", "other"), [5]),
    ):
        write(store, weights, ids)
    latest, arrays = read(store, [4, 5, 3, 2, 1])
    assert latest.scanned_by.tolist() == [FRESH, NEVER, FRESH, 3, 1]
    assert arrays["response"].tolist() == [2, 0, 2, 3, 1]
    assert arrays["embedding"].ravel().tolist() == [2, 0, 2, 0, 0]


def test_a_piece_is_deleted_only_once_all_its_tiles_have_been_scanned_again(store):
    for weights, ids in ((OLD, [1, 2]), (OLD, [3, 4]), (LIVE, [2, 3]), (LIVE, [50])):
        write(store, weights, ids)
    latest, _ = read(store, [1, 2, 3, 4])
    write(store, LIVE, [4])
    latest.refresh()
    latest.delete_outdated()
    kept = {(piece.weights.number, piece.first_id) for piece in store.pieces()}
    assert kept == {(1, 1), (2, 2), (2, 4), (2, 50)}


def test_a_piece_that_is_deleted_while_it_is_wanted_is_passed_over(store):
    write(store, OLD, [1])
    (piece,) = store.pieces()
    store.delete(piece)
    assert store.read(piece, ["response"]) is None
