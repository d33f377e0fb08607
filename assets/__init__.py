"""Package data: templates, styles, the page script, recipes and sample runs."""

from pathlib import Path

ROOT = Path(__file__).parent
CONFIGS = ROOT / "configs"
RUNS = ROOT / "runs"
