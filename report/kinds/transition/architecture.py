"""A run's networks as a diagram: one lane for each path, and the critics that judge them.

Boxes stand on a grid, in inches from the top left, so that the lanes line up whatever their labels.
"""

from collections.abc import Sequence

import graphviz

from report.diagrams import box, graph, label
from report.kinds.transition.run import TransitionRun
from report.page import Control, Diagram, Still, Switch
from report.scores.summary import Network
from report.theme import light

OUTPUTS = {"G1": "state", "G2": "action", "G3": "next state"}
CRITICS = {
    "D_joint": "Joint critic",
    "D_state": "State critic",
    "D_action": "Action critic",
    "D_next": "Next-state critic",
}
COLUMNS = ((0.95, 1.6), (3.05, 2.0), (5.55, 2.4), (7.65, 1.1), (9.85, 2.1))  # centre and width
LANE = 8.35
PLAIN = "Every network also sees the context, if there is one."
TREND = (
    "The generators take z alone, and give the coefficients of {}. Every network sees deviations from a least-squares "
    "trend."
)
Networks = dict[str, Network]


def architectures(runs: Sequence[TransitionRun], control: Control) -> Switch:
    """The chosen run's diagram; on paper, each different one."""
    by_key = {run.key: run for run in runs}
    different = {str(run.summary.networks): run.key for run in reversed(runs)}
    stills = [Still({control.name: key}) for key in by_key if key in different.values()]
    return Switch("architecture", (control,), lambda key: [architecture(by_key[key])], stills)


def architecture(run: TransitionRun) -> Diagram:
    networks, diagram = run.summary.networks, graph()
    diagram.attr(layout="neato")
    encoded = "E" in networks
    _sampling(diagram, networks)
    if encoded:
        _composition(diagram, networks)
        _prediction(diagram)
    _critics(diagram, networks, 3.7 if encoded else 0.75 * sum(name in networks for name in CRITICS) + 0.4)
    routes = bool(run.summary.benchmark.scenes)
    basis = "a path that is polynomial in time and affine in the scene" if routes else "a fit to the context, if any"
    caption = "Boxes give layer widths and parameters. " + (TREND.format(basis) if run.has_trend else PLAIN)
    if routes and run.folder.config.get("preference_lr"):
        caption += " The class only sets the chances of the centres."
    caption += " Each of E, G1, G2 and G3 is one network, drawn again in each path that uses it." * encoded
    return Diagram(f"architecture-{run.key}", f"Networks of {run.name}", caption, diagram.source)


def _frame(diagram: graphviz.Digraph, name: str, title: str, x: float, width: float, top: float, height: float) -> None:
    place = {
        "pos": f"{x},{-top - height / 2}!",
        "width": str(width),
        "height": str(height),
        "labelloc": "t",
        "fixedsize": "true",
    }
    diagram.node(
        name, label(title), margin="0,0.1", style="rounded", color=light("line"), fontname="Helvetica-Bold", **place
    )


def _box(diagram: graphviz.Digraph, name: str, column: int, y: float, *lines: str, ink: str = "") -> None:
    box(diagram, name, *lines, ink=ink)
    diagram.node(
        name,
        pos=f"{COLUMNS[column][0]},{-y}!",
        width=str(COLUMNS[column][1]),
        height=str(0.12 + 0.18 * max(len(lines), 2)),
        fixedsize="true",
    )


def _size(network: Network) -> tuple[str, str]:
    return "→".join(map(str, network.widths)), f"{network.parameters:,}"


def _sampling(diagram: graphviz.Digraph, networks: Networks) -> None:
    _frame(diagram, "sampling", "Sampling: does it generate the right transitions?", LANE / 2, LANE, 0, 2.3)
    centres, latent = networks["prior"].widths
    _box(diagram, "prior", 0, 1.3, "Prior", f"{centres:,} centres × {latent}", ink="purple")
    _box(diagram, "z", 1, 1.3, "one shared z:", "a centre plus noise")
    _box(diagram, "sampled", 3, 1.3, "sampled", "transition")
    diagram.edge("prior", "z")
    for place, (name, output) in enumerate(OUTPUTS.items()):
        _box(diagram, name, 2, 0.68 + 0.62 * place, f"{name}: {output}", " · ".join(_size(networks[name])), ink="blue")
        diagram.edges([("z:e", f"{name}:w"), (f"{name}:e", "sampled")])


def _composition(diagram: graphviz.Digraph, networks: Networks) -> None:
    _frame(
        diagram,
        "composition",
        "Composition: does the encoder make samples more consistent?",
        LANE / 2,
        LANE,
        2.45,
        1.25,
    )
    _box(diagram, "drawn", 0, 3.2, "sampled state", "and action")
    _box(diagram, "E", 1, 3.2, "Encoder E", *_size(networks["E"]), ink="green")
    _box(diagram, "again", 2, 3.2, "G3: next state, from E's z", ink="blue")
    _box(diagram, "composed", 3, 3.2, "composed", "transition")
    diagram.edges([("drawn", "E"), ("E", "again"), ("again", "composed")])


def _prediction(diagram: graphviz.Digraph) -> None:
    _frame(diagram, "prediction", "Prediction: can it predict a real next state?", LANE / 2, LANE, 3.85, 1.05)
    _box(diagram, "input", 0, 4.5, "real state", "and action")
    _box(diagram, "encoder", 1, 4.5, "Encoder E", ink="green")
    _box(diagram, "decoders", 2, 4.5, "G1 and G2 reconstruct,", "G3 predicts", ink="blue")
    _box(diagram, "error", 3, 4.5, "error from", "the real")
    diagram.edges([("input", "encoder"), ("encoder", "decoders"), ("decoders", "error")])


def _critics(diagram: graphviz.Digraph, networks: Networks, height: float) -> None:
    names, height = [name for name in CRITICS if name in networks], max(height, 2.3)
    x, width = COLUMNS[4]
    _frame(diagram, "critics", "Critics: real or generated?", x, width + 0.3, 0, height)
    for place, name in enumerate(names):
        title = "Shared: state, next state" if name == "D_state" and "D_next" not in networks else CRITICS[name]
        _box(
            diagram,
            name,
            4,
            0.35 + (place + 0.5) * (height - 0.4) / len(names),
            title,
            *_size(networks[name]),
            ink="orange",
        )
    for name, y in {"sampled": 1.3, "composed": 3.2}.items() if "E" in networks else [("sampled", 1.3)]:
        diagram.node(f"{name} judged", "", shape="point", style="invis", width="0", pos=f"{x - width / 2 - 0.15},{-y}!")
        diagram.edge(name, f"{name} judged")
