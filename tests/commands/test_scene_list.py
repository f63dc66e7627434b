import pytest

from tilewise.errors import TilewiseError
from tilewise_cli.scene_list import read_scene_list

SCENES = ["003", "a b", "site.2024", "Zürich", "#9", "pool"]


@pytest.mark.parametrize(
    "text",
    [
        "003.jpg\na b.tif\nsite.2024.tif\nZürich.png\n#9.png\n",
        "\ufeff# Test scenes\r\n\r\n 003 \r\na b\r\nsite.2024\r\nZu\u0308rich\r\n#9\r\n003",
        '"003.JPG",\r"images/a b.tif",\rC:\\data\\site.2024.tif;\r./Zürich.png\t\r#9\r,,\r',
    ],
)
def test_a_list_of_scenes_is_read_however_it_was_saved(text, tmp_path):
    (tmp_path / "list").write_bytes(text.encode())
    assert read_scene_list(tmp_path / "list", SCENES) == set(SCENES) - {"pool"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"003\n3\n", "Line 2 of .* is '3', which is not among the scenes"),
        (b"003.jpg,a b.tif", "Line 1 of"),
        (b"images/003.jpg, images/pool.jpg", "Line 1 of"),
        (b"\n# none\n", "names no scene"),
        ("003".encode("utf-16"), "not text in UTF-8"),
    ],
)
def test_a_doubtful_list_of_scenes_is_refused(content, message, tmp_path):
    (tmp_path / "list").write_bytes(content)
    with pytest.raises(TilewiseError, match=message):
        read_scene_list(tmp_path / "list", SCENES)
