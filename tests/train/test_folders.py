import pytest

from train.folders import default_folder, source_name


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
