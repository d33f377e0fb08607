"""A run's networks as a diagram: one lane for each path, and the critics that judge them."""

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


def architectures(runs: Sequence[TransitionRun], control: Control) -> Switch:
    """The chosen run's diagram; on paper, each different one."""
    by_key = {run.key: run for run in runs}
    different = {str(run.summary.networks): run.key for run in reversed(runs)}
    stills = [Still({control.name: key}) for key in by_key if key in different.values()]
    return Switch("architecture", (control,), lambda key: [architecture(by_key[key])], stills)


def architecture(run: TransitionRun) -> Diagram:
    networks, diagram = run.summary.networks, graph()
    diagram.attr(compound="true", newrank="true")
    if "E" in networks:
        _prediction(diagram, networks)
        _composition(diagram, networks)
    _sampling(diagram, networks)
    _critics(diagram, networks)
    caption = "Boxes give layer widths and parameters. Every network also sees the context, if there is one. " + (
        "Each of E, G1, G2 and G3 is one network, drawn again in each path that uses it." * ("E" in networks)
    )
    return Diagram(f"architecture-{run.key}", f"Networks of {run.name}", caption, diagram.source)


def _lane(name: str, title: str) -> graphviz.Digraph:
    look = {
        "label": label(title),
        "labeljust": "l",
        "style": "rounded",
        "color": light("line"),
        "fontname": "Helvetica-Bold",
    }
    return graphviz.Digraph(f"cluster_{name}", graph_attr=look)


def _size(network: Network) -> tuple[str, str]:
    return "→".join(map(str, network.widths)), f"{network.parameters:,}"


def _sampling(diagram: graphviz.Digraph, networks: dict[str, Network]) -> None:
    lane = _lane("sampling", "Sampling: does it generate the right transitions?")
    centres, latent = networks["prior"].widths
    box(lane, "prior", "Prior", f"{centres:,} centres × {latent}", ink="purple")
    box(lane, "z", "one shared z:", "a centre plus noise")
    box(lane, "sampled", "sampled", "transition")
    lane.edge("prior", "z")
    for name, output in OUTPUTS.items():
        box(lane, name, f"{name}: {output}", " · ".join(_size(networks[name])), ink="blue")
        lane.edges([("z", name), (name, "sampled")])
    diagram.subgraph(lane)


def _composition(diagram: graphviz.Digraph, networks: dict[str, Network]) -> None:
    lane = _lane("composition", "Composition: does E make samples more consistent?")
    box(lane, "drawn", "sampled state", "and action")
    box(lane, "E", "Encoder E", *_size(networks["E"]), ink="green")
    box(lane, "again", "G3: next state", ink="blue")
    box(lane, "composed", "composed", "transition")
    lane.edge("E", "again", "z")
    lane.edges([("drawn", "E"), ("again", "composed")])
    diagram.subgraph(lane)


def _prediction(diagram: graphviz.Digraph, networks: dict[str, Network]) -> None:
    lane = _lane("prediction", "Prediction: can it predict a real next state?")
    box(lane, "input", "real state", "and action")
    box(lane, "encoder", "Encoder E", ink="green")
    box(lane, "decoders", "G1, G2 reconstruct", "G3 predicts", ink="blue")
    box(lane, "error", "squared error", "against the real")
    lane.edge("encoder", "decoders", "z")
    lane.edges([("input", "encoder"), ("decoders", "error")])
    diagram.subgraph(lane)


def _critics(diagram: graphviz.Digraph, networks: dict[str, Network]) -> None:
    lane = _lane("critics", "Critics: real or generated?")
    names = [name for name in CRITICS if name in networks]
    for name in reversed(names):
        shared = name == "D_state" and "D_next" not in networks
        box(
            lane,
            name,
            "Shared critic: state, next state" if shared else CRITICS[name],
            *_size(networks[name]),
            ink="orange",
        )
    diagram.subgraph(lane)
    diagram.edge("sampled", names[len(names) // 2 - (len(names) > 2 and len(names) % 2 == 0)], lhead="cluster_critics")
    if "E" in networks:
        diagram.edge("composed", names[-1], lhead="cluster_critics")
