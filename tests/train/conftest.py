import pytest
import torch


@pytest.fixture(autouse=True)
def _denormals_restored():
    """Training flushes them for the whole thread, and Hypothesis then refuses to draw floats."""
    yield
    torch.set_flush_denormal(False)
