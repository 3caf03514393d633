"""Where in the cache each stage's result for a structure lies: under a digest of all that decides it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from surfdom.cache.code import code_digest, library_version
from surfdom.preparation.stages import STAGES, programs_of, stage_settings
from surfdom.preparation.tasks import Task
from surfdom.system.files import short_digest


class Recipe:
    def __init__(self, config: Mapping[str, Any], cache: Path, environment: str = "") -> None:
        """`environment` stands for the tools where jobs will not run among those of this process."""
        self.tasks: dict[str, Task] = {}
        self._cache = cache
        self._settings = stage_settings(config)
        self._digests = {
            stage: short_digest(
                [
                    settings,
                    code_digest(STAGES[stage].module),
                    [program.fingerprint() for program in programs_of(stage, settings)],
                    list(map(library_version, STAGES[stage].libraries)),
                    environment,
                ]
            )
            for stage, settings in self._settings.items()
        }

    def add(
        self, file: str, sha256: str, chain: str | None, residues: str | None, assembly: str | None
    ) -> dict[str, str]:
        """Note a structure's tasks, and return the entry that each stage will leave."""
        content = {
            "sha256": sha256,
            "chain": chain,
            "residues": residues or None,
            "assembly": assembly or None,
        }
        digests: dict[str, str] = {}
        entries: dict[str, str] = {}
        for stage, settings in self._settings.items():
            after = STAGES[stage].after
            digests[stage] = short_digest(
                [self._digests[stage], [digests[name] for name in after] or content]
            )
            entries[stage] = f"{self._cache}/{stage}/{digests[stage]}.npz"
            source = None if after else {"file": file, **content}
            self.tasks.setdefault(entries[stage], Task(stage, settings, [entries[n] for n in after], source))
        return entries
