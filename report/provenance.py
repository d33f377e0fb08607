"""The last chapter of every report: where the runs came from, and how the unfinished ones are doing."""

from collections.abc import Sequence
from datetime import timedelta

from report.figures.progress import progress
from report.page import Block, Cell, Chapter, Measure, Page, Row, Section, Table, Text, without_blanks
from report.runs.folder import Run
from report.sources import Source

COLUMNS = (
    Measure("Source"),
    Measure("Status"),
    Measure("Steps", ","),
    Measure("Time", meaning="Wall time of the training. It describes a run and compares nothing."),
    Measure("Trained with"),
    Measure("Hash", meaning="Changes with any file of the source. A bundle's manifest lists each file's SHA-256."),
)


def provenance(sources: Sequence[Source], problems: Sequence[str]) -> Chapter:
    def build() -> list[Section]:
        opening: list[Block] = [Text(f"Could not be read: {problem}", "notice") for problem in problems]
        table = Table("sources", "Where the results came from", COLUMNS, [_row(source) for source in sources])
        opening.append(without_blanks(table) if sources else table)
        unfinished = [(source, source.run) for source in sources if source.run and source.run.status != "complete"]
        return [Section("", opening), *(_unfinished(source, run) for source, run in unfinished)]

    return Chapter("Sources", [Page("sources", "Runs and files", build)], [source.key for source in sources])


def alerts(sources: Sequence[Source], problems: Sequence[str]) -> list[str]:
    """What the viewer says above every page."""
    running = [f"{s.name} is {status(s.run)}" for s in sources if s.run and s.run.status == "running"]
    return running + [f"{len(problems)} of the runs and files could not be read"] * bool(problems)


def status(run: Run) -> str:
    done, total, seconds = run.manifest.step, run.manifest.steps, run.manifest.seconds
    if run.status == "complete":
        return "complete"
    left = f", {_clock(seconds * (total - done) / done)} left" if run.status == "running" and 0 < done < total else ""
    return f"{run.status} at {done / max(total, 1):.0%}{left}"


def _row(source: Source) -> Row:
    if not (run := source.run):
        return [Cell(source.name, "file of transitions"), "complete", None, None, None, source.pin]
    manifest = run.manifest
    threads = f"{manifest.threads} thread{'s' * (manifest.threads != 1)}"
    return [
        Cell(source.name, f"{manifest.kind}, {'sample run' if run.is_sample else 'started ' + manifest.started[:10]}"),
        Cell(status(run), f"edited since: {', '.join(run.edited)}" if run.edited else ""),
        manifest.step,
        _clock(manifest.seconds),
        Cell(f"torch {manifest.versions.get('torch', '?')}", f"{manifest.device}, {threads}"),
        source.pin or None,
    ]


def _unfinished(source: Source, run: Run) -> Section:
    cause = f" Cause: {run.manifest.error}" if run.manifest.error else ""
    blocks: list[Block] = [Text(f"This run is {status(run)}.{cause}")]
    return Section(source.name, [*blocks, progress(source.key, run.metrics)] if run.metrics else blocks)


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(min(seconds, 1e9))))
