"""The columns of a transition and of its context."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """A triple is [state | action | next state]. Its context is [features | one-hot class]."""

    state: int
    action: int
    features: int = 0
    classes: int = 0
    time: int | None = None  # the feature that is time, if any
    dt: float = 0.0  # how far one transition moves it

    @property
    def given(self) -> int:
        """The number of state and action columns."""
        return self.state + self.action

    @property
    def triple(self) -> int:
        return self.given + self.state

    @property
    def context(self) -> int:
        return self.features + self.classes

    @property
    def blocks(self) -> dict[str, slice]:
        return {
            "state": slice(0, self.state),
            "action": slice(self.state, self.given),
            "next": slice(self.given, self.triple),
        }
