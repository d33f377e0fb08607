import torch

from models.detector import REACH, local_flow


def test_local_flow_counts_near_moves_and_ignores_jumps():
    # Frames 0 and 1 lead to frames 2 and 3. Frame 4 belongs to neither.
    places = torch.tensor([[0, 0, 0], [1, 5, 9], [2, 1, 2], [2, 9, 9], [3, 6, 0], [4, 0, 0]])
    flow = local_flow(places, torch.tensor([1, 1, 0.75, 0.25, 1, 1]), (5, 10, 10), 2)
    expected = torch.zeros(2, 2 * REACH + 1, 2 * REACH + 1)
    expected[0, REACH + 1, REACH + 2] = 0.75
    assert torch.equal(flow, expected.flatten(1))
