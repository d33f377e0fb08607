import pytest

from report.runs.errors import ReadoutError
from train.folders import default_folder, refuse_other_unfinished, source_name


@pytest.mark.parametrize(
    ("env", "data", "recipe", "name"),
    [
        (None, None, None, "default"),
        (None, None, "structured", "structured"),
        (None, "logs/mine.npz", None, "mine"),
        (None, "logs/mine.npz", "recipes/wide.yaml", "mine-wide"),
        (None, None, "elsewhere/lucky/config.yaml", "lucky"),
        ("ALE/Pong-v5", None, "pixels", "ALE-Pong-v5-pixels"),
    ],
)
def test_a_default_folder_is_named_after_the_source_and_the_recipe(env, data, recipe, name):
    assert default_folder("kind", source_name(env, data), recipe).parts == ("results", "kind", name)


def test_resuming_nothing_points_to_the_unfinished_run(tmp_path):
    refuse_other_unfinished(tmp_path / "default")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/checkpoint.pt").touch()
    with pytest.raises(ReadoutError, match=r"nothing to resume; pass --out-dir .*mine,"):
        refuse_other_unfinished(tmp_path / "default")
