"""The environments whose ground truth is known. Each is imported on demand, since their libraries load slowly."""

from train.detector.worlds.world import World

NAMES = ("minigrid", "seaquest", "pacman", "atari-seaquest")


def find_world(name: str) -> World | None:
    match name:
        case "minigrid":
            from train.detector.worlds.minigrid import MiniGrid

            return MiniGrid()
        case "seaquest":
            from train.detector.worlds.seaquest import Seaquest

            return Seaquest()
        case "pacman" | "atari-seaquest":
            from train.detector.worlds.atari import PACMAN, SEAQUEST

            return PACMAN if name == PACMAN.name else SEAQUEST
    return None
