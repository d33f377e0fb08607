"""What the labels of a file's `split` say about which rows a model has seen."""

HELD_OUT, TRAINING = ("test", "val", "eval", "hold", "held"), ("train", "fit")


def is_held_out(label: str) -> bool:
    return label.lower().startswith(HELD_OUT)


def is_training(label: str) -> bool:
    return label.lower().startswith(TRAINING)


def held_out_first(rows: dict[str, int]) -> list[str]:
    """Labels, from the number of rows of each. Where their names do not tell, the smallest is the likeliest."""

    def place(label: str) -> tuple[int, ...]:
        return *(not label.lower().startswith(start) for start in HELD_OUT), is_training(label), rows[label]

    return sorted(rows, key=place)
