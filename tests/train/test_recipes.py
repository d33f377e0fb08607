import pytest
from pydantic import Field

from report.runs.errors import ReadoutError
from train.detector.config import DetectorConfig
from train.devices import use_device
from train.recipes import Settings, load_recipe


class Recipe(Settings):
    rate: float = Field(1, gt=0)
    steps: int = 1


def loaded(tmp_path, content, **overrides):
    (tmp_path / "my config é.yaml").write_bytes(content)
    return load_recipe(Recipe, "transition", str(tmp_path / "my config é.yaml"), **overrides)


def test_a_config_as_windows_saves_and_people_type_it(tmp_path):
    assert loaded(tmp_path, b"\xef\xbb\xbfrate: 6e-4\r\nsteps: 28_000  # all\r\n") == Recipe(rate=0.0006, steps=28000)


def test_the_command_line_overrides_the_file(tmp_path):
    assert loaded(tmp_path, b"rate: 2\nsteps: 3", steps=5, rate=None) == Recipe(rate=2, steps=5)


def test_a_file_changes_the_recipe_that_would_run_without_it(tmp_path):
    def detector(text):
        (tmp_path / "mine.yaml").write_text(text)
        return load_recipe(DetectorConfig, "detector", str(tmp_path / "mine.yaml"), "pixels")

    changed = detector("lr: 0.5\nevaluation: {policy_episodes: 3}")
    assert (changed.encoder, changed.lr) == ("keypoint", 0.5)
    assert (changed.evaluation.policy_episodes, changed.evaluation.loop_episodes) == (3, 200)
    assert detector("base: classic") == load_recipe(DetectorConfig, "detector", "classic", "pixels")
    with pytest.raises(ReadoutError, match="base must be one of classic, default, pixels"):
        detector("base: [1]")
    with pytest.raises(ReadoutError, match=r"learning_rate \(did you mean lr"):
        detector("learning_rate: 1")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"stpes: 3", r"unknown setting stpes \(did you mean steps\?\)"),
        (b"rate: -1", "rate: Input should be greater than 0"),
        (b"rate: .nan", "rate: Input should be a finite number"),
        (b"rate: 1\nrate: 2", "not valid UTF-8 YAML"),
        (b"rate: !!python/object/apply:os.getpid []", "not valid UTF-8 YAML"),
        (b"rate = 1", "expected lines of the form"),
    ],
)
def test_a_bad_config_names_its_cause(tmp_path, content, cause):
    with pytest.raises(ReadoutError, match=f"my config é.yaml: {cause}"):
        loaded(tmp_path, content)


def test_an_unknown_recipe_suggests_the_nearest():
    with pytest.raises(ReadoutError, match="did you mean encoder_separate"):
        load_recipe(Recipe, "transition", "encoder_seperate")


def test_a_device_that_is_not_there():
    with pytest.raises(ReadoutError, match="--device cuda:99: no such device here; found: cpu"):
        use_device("cuda:99", 1)


def test_auto_takes_the_runs_own_device_only_if_it_is_here():
    assert use_device("auto", 1, "cpu").type == "cpu"
    assert use_device("auto", 1, "cuda:99") == use_device("auto", 1)
