"""Where the installed package keeps its workflow and code."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package; a checkout has it at the top.
BUNDLE = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
RESOURCES = BUNDLE / "resources"


def source_digest(*parts: str) -> str:
    """Hash the named modules and subpackages, given relative to the package, so that an edit is noticed."""
    digest = hashlib.sha256()
    for part in parts:
        root = PACKAGE / part
        for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
            if "__pycache__" not in path.parts and not path.is_dir():
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
