"""What a search can maximise. Apart from the scores, so that the command's help loads no NumPy."""

from typing import Literal

Objective = Literal["composite", "caught"]
