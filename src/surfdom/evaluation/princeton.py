"""Labels in the Princeton Shape Benchmark's classification format."""

from pathlib import Path

from surfdom.dataset.guarding import check_outputs
from surfdom.dataset.layout import Dataset
from surfdom.system.files import file_name, write_text


def write_cla(dataset: Dataset, folder: Path) -> list[Path]:
    """The format has one class for each model, so an item with two labels is listed, and counted, twice."""
    labels: dict[str, list[tuple[str, ...]]] = {
        "queries": [(name,) for name in dataset.queries["class"]],
        "collection": dataset.labels,
    }
    files = [folder / f"{role}.cla" for role in labels]
    check_outputs(files, [])
    for (role, carried), ids in zip(labels.items(), dataset.ids, strict=True):
        lines = ["PSB 1", f"{len(dataset.classes)} {sum(map(len, carried))}"]
        for name in dataset.classes:
            members = [str(number) for number, names in zip(ids, carried, strict=True) if name in names]
            # A name is one word, and 0 is the root.
            lines += ["", f"{'class_0' if name == '0' else file_name(name)} 0 {len(members)}", *members]
        write_text(folder / f"{role}.cla", "\n".join(lines) + "\n")
    return files
