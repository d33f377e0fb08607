"""Running a model along its three paths over a split's reference rows, and scoring what comes out."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from models.transition import Noise, TransitionModel
from models.trend import Context
from report.scores.summary import Benchmark, Breakdown, Inference, Sampling
from report.scores.transitions import SplitScorer
from train.transition.config import TransitionConfig
from train.transition.task import Split
from train.transition.trainer import draw_noise, send

Arrays = dict[str, np.ndarray]
CHUNK = 1024


@dataclass(frozen=True)
class Outputs:
    """The contents of a split's samples file and of its inference file, which is empty without an encoder."""

    samples: Arrays
    inference: Arrays


@dataclass(frozen=True)
class Figures:
    sampling: dict[str, Breakdown[Sampling]]
    upper_share: dict[str, tuple[float, ...]]
    inference: Inference | None


@torch.no_grad()
def run_paths(model: TransitionModel, config: TransitionConfig, split: Split, noise_seed: int = 0) -> Outputs:
    """Every run gets the same noise, so the arrays follow from the weights."""
    device, rng, chunks = model.mean.device, np.random.default_rng(noise_seed), []
    for start in range(0, len(split.real), CHUNK):
        real, context = (send(rows[start : start + CHUNK], device) for rows in (split.real, split.context))
        chunks.append(_paths(model, real, model.observe(context), draw_noise(len(real), config, rng, device)))
    arrays = {name: torch.cat([chunk[name] for chunk in chunks]).cpu().numpy() for name in chunks[0]}
    return Outputs({"x": arrays.pop("x"), "real": split.real, **split.saved}, arrays)


def _paths(model: TransitionModel, real: Tensor, context: Context, noise: Noise) -> dict[str, Tensor]:
    centres = model.prior.centres()
    x, standard = model.sample(noise, context, centres), model.standardise(real, context)
    arrays = {"x": model.physical(x, context)}
    if model.encoder is not None:
        codes = [model.encode(rows, context, centres) for rows in (standard, x)]
        real_again, x_again = (model.physical(model.generators(code.z, context), context) for code in codes)
        arrays |= {
            "prediction": model.compose(real, real_again),
            "reconstruction": real_again,
            "synthetic": model.compose(arrays["x"], x_again),
            "real_ids": codes[0].ids.int(),
            "synthetic_ids": codes[1].ids.int(),
        }
    if model.control is not None:
        arrays["control"] = model.physical(model.supervised(standard, context), context)
    return arrays


def score(benchmark: Benchmark, splits: dict[str, Split], outputs: dict[str, Outputs]) -> Figures:
    sampling, upper_share, inference = {}, {}, {}
    for name, output in outputs.items():
        scorer = SplitScorer(benchmark, name, output.samples)
        sampling[name] = scorer.sampling(output.samples["x"], splits[name].second)
        if benchmark.upper_share:
            upper_share[name] = scorer.upper_share(output.samples["x"])
        if output.inference:
            inference[name] = scorer.inference(output.inference)
    return Figures(sampling, upper_share, Inference(splits=inference) if inference else None)
