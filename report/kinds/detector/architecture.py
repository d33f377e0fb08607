"""The detector's diagram, from the run's own layers and loss weights."""

from report.diagrams import box, graph
from report.page import Diagram
from report.scores.detector_summary import DetectorSummary, Network
from report.theme import light

FRAME = {"style": "rounded,dashed", "color": light("grey"), "labeljust": "l"}
HEADS = {
    "inverse": ("Inverse model", "z, z′ → action"),
    "forward": ("Forward model", "z, action → z′"),
    "control": ("Control model", "keypoint motion → action"),
}
TERMS = {
    "margin": "push a batch's states apart",
    "still": "hold a NOOP's ends together",
    "move": "separate an action's ends",
    "near": "separate nearby steps",
    "sparse": "drop uncontrolled inputs",
}


def architecture(summary: DetectorSummary) -> Diagram:
    diagram, rule, weights = graph(), summary.calibration, summary.loss_weights
    encoder = summary.networks.get("encoder", Network(layers=[], parameters=0))
    box(diagram, "observation", "Observation", *encoder.layers[:1])
    layers = (f"dense {layer}" if layer.isdigit() else layer for layer in encoder.layers[1:])
    box(diagram, "encoder", "Encoder", *layers, f"{encoder.parameters:,} parameters", ink="blue")
    box(diagram, "z", "Point z")
    diagram.edges([("observation", "encoder"), ("encoder", "z")])

    with diagram.subgraph(name="cluster_agent") as agent:
        agent.attr(label="In an agent", **FRAME)
        visits = f"{rule.visits} visits in {rule.horizon} steps"
        box(agent, "rule", "Alarm", visits, f"nearer than {rule.threshold:.3g}", ink="orange")
        box(agent, "guard", "Override", f"after {rule.patience} alarms", "without a reward", ink="orange")
        box(agent, "exits", "Exits", "z → actions that lead away", ink="orange")
        agent.edges([("rule", "guard"), ("exits", "guard")])
    diagram.edges([("z", "rule"), ("z", "exits")])

    with diagram.subgraph(name="cluster_training") as training:
        training.attr(label="In training only", **FRAME)
        for name, network in summary.networks.items():
            if name in HEADS:
                size = f"{'–'.join(network.layers)}, {network.parameters:,} parameters"
                title, job = HEADS[name]
                box(training, name, f"{title}, weight {weights.get(name, 0):.3g}", job, size, ink="green")
                diagram.edge("z", name)
        if terms := [
            f"{weight:.3g} × {TERMS.get(name, name)}" for name, weight in weights.items() if name not in HEADS
        ]:
            box(training, "terms", "Other losses", *terms, ink="purple")
            diagram.edge("z", "terms")
    caption = "z′ is the next step's point. An agent runs only the encoder and the orange boxes."
    return Diagram("architecture", "The detector and its training heads", caption, diagram.source)
