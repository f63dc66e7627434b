import pytest

from tests.raster.samples import speckle, write


@pytest.fixture
def make(tmp_path):
    """Writes a raster at a path under tmp_path/in."""

    def make(path, *, bands=3, size=8, taken=None, dtype="uint8", seed=0, **profile):
        (file := tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
        tag = taken and (lambda dataset: dataset.update_tags(ACQUISITION_DATE=taken))
        return write(
            tmp_path, speckle(bands, size, size, dtype=dtype, seed=seed), prepare=tag, **profile
        ).path.rename(file)

    return make
