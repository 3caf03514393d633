"""The few lines that close a build."""

from pathlib import Path

from surfdom.dataset.layout import load_dataset
from surfdom.formats.tables import read_tsv
from surfdom.learning.loading import open_export
from surfdom.report.text import dataset_lines, export_lines, score_lines
from surfdom.workflow import paths


def closing_summary(directory: Path) -> str:
    """Speak of each result that exists and is no older than the one before it."""
    steps = [
        paths.SELECTIONS["datasets"],
        paths.MANIFEST.format(set="datasets"),
        paths.SCORE_TABLES["summary"],
        paths.REPORT,
    ]
    selection, manifest, summary, report = (directory / step for step in steps)
    lines = []
    if not manifest.exists():
        lines += [f"Selection: {selection}"] if selection.exists() else []
    else:
        lines += dataset_lines(load_dataset(manifest.parent))
        if _is_current(directory / paths.EXPORTED_ITEMS, manifest):
            lines += export_lines(*open_export(directory / paths.EXPORT))
        if _is_current(summary, manifest):
            lines += ["", *score_lines(read_tsv(summary)), ""]
            notes = directory / paths.NOTES
            lines += notes.read_text(encoding="utf-8").splitlines() if notes.exists() else []
            lines.append(f"Scores: {summary.parent}")
            lines += [f"Report: {report}"] if _is_current(report, summary) else []
    if (directory / paths.INDEX_SKIPPED).exists():
        lines.append(f"Index: {directory / paths.INDEX}")
    return "\n".join(["", *lines])


def _is_current(result: Path, source: Path) -> bool:
    return result.exists() and result.stat().st_mtime >= source.stat().st_mtime
