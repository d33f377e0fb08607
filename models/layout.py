"""The columns of a transition and of its context."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """A triple is [state | action | next state]. Its context is [features | one-hot class]."""

    state: int
    action: int
    features: int = 0
    classes: int = 0
    dt: float = 0.0  # if not 0, the last feature is a time in [0, 1], which a transition advances by this much

    @property
    def timed(self) -> bool:
        return self.dt > 0

    @property
    def sizes(self) -> tuple[int, int, int]:
        return self.state, self.action, self.state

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
