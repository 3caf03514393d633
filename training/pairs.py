"""Pairs of training surfaces, matched as a search would match them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import surfaces

from surfdom.methods.fit import backbone, packing, profile, site
from surfdom.methods.fit.asking import Asked
from surfdom.methods.fit.description import Query, Solid
from surfdom.methods.fit.grids import sample
from surfdom.methods.fit.judging import Judge
from surfdom.methods.fit.voxels import SPACING
from surfdom.system.files import atomic_path

CONFIDENT_P = 2e-4  # as in a search of a few hundred targets
LARGEST_QUERY = 1300  # residues
SAME_SITE = 3.0  # Å RMS


@lru_cache(300)
def solid(work: Path, name: str) -> Solid:
    file = work / backbone.name() / f"{name}.npz"
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        with atomic_path(file) as partial:
            np.savez(partial, **packing.with_backbone(surfaces.load(work, name)))
    return Solid.of(dict(np.load(file)))


def listing(work: Path) -> pd.DataFrame:
    table, folds = surfaces.plan(), surfaces.domains()["fold"]
    table = table[[surfaces.file_of(work, name).exists() for name in table.index]]
    residues = [len(np.load(surfaces.file_of(work, name))["alpha_carbons"]) for name in table.index]
    return table.assign(residues=residues, folds=[set(folds[sids]) for sids in table["domains"]])


@dataclass
class Asker:
    """One surface's pairs. A held-out query meets held-out targets only, and any other meets none."""

    work: Path
    table: pd.DataFrame
    name: str
    rng: np.random.Generator = field(init=False)

    def __post_init__(self) -> None:
        self.own, self.rng = self.table.loc[self.name], np.random.default_rng(list(self.name.encode()))
        others = self.table[self.table["held_out"] == self.own["held_out"]]
        others = others[others["domains"].str[0] != self.own["domains"][0]]
        self.others = others[(others["kind"] == "charged") == (self.own["kind"] == "charged")]
        self.query = Query.of(solid(self.work, self.name))

    def whole(self) -> list[dict]:
        if self.own["residues"] > LARGEST_QUERY:
            return []
        count = {"domain": 10, "fragment": 22, "complex": 8, "charged": 12}[self.own["kind"]]
        asked = Asked.whole(self.query)
        return [self._pair(asked, *target) for target in (*self._relatives(4), *self._strangers(count))]

    def profile(self, judge: Judge) -> list[dict]:
        """The relatives that it is made of are not among its pairs."""
        asked, members, rest = Asked.whole(self.query), [], []
        for name, relation in self._relatives(6):
            pair = self._pair(asked, name, relation)
            is_confident = judge.log_p(pair["evidence"], pair["traits"]) < np.log(CONFIDENT_P)
            members += [(solid(self.work, name), pair["pose"])] * int(is_confident)
            rest += [(name, relation, judge.log_p(pair["evidence"], pair["traits"]))] * int(not is_confident)
        if not members or (averaged := profile.averaged(self.query, members)) is None:
            return []
        asked = Asked.whole(averaged)
        strangers = [self._pair(asked, *target) for target in self._strangers(16)]
        return strangers + [self._pair(asked, name, kin) | {"plain_log_p": float(p)} for name, kin, p in rest]

    def sites(self) -> list[dict]:
        """A relative counts only if the site is found where the whole surfaces say that it is."""
        whole, pairs = Asked.whole(self.query), []
        poses = {name: whole.best_pose(solid(self.work, name)) for name, _ in self._relatives(2)}
        for atoms in (self._pocket(), self._stretch()):
            if (patch := site.patch(self.query, atoms, self.rng.uniform(4, 7.5))) is None:
                continue
            asked, points = Asked.site(patch), np.vstack([patch.fine[:3], np.ones(patch.fine.shape[1])])
            pairs += [self._pair(asked, *target) for target in self._strangers(9)]
            for name, pose in poses.items():
                pair = self._pair(asked, name, "family")
                errors = (pair["pose"] - pose) @ points - (pose[:, :3] @ (patch.centre - self.query.centre))[
                    :, None
                ]
                pairs += [pair] * int(np.square(errors).sum(axis=0).mean() < SAME_SITE**2)
        return pairs

    def _pocket(self) -> np.ndarray:
        """Places for a ligand's atoms, in one of the most enclosed parts of the solvent."""
        distances, enclosures = self.query.solid.surroundings
        free = np.argwhere((distances > 1.2) & (distances < 3))
        enclosed = enclosures[tuple(free.T)]
        apart = np.linalg.norm(free - free[np.argsort(-enclosed)[self.rng.integers(20)]], axis=1)
        return SPACING * free[np.argsort(apart / 15 - enclosed)[: int(np.exp(self.rng.uniform(0, 4.5)))]]

    def _stretch(self) -> np.ndarray:
        """Places for the atoms of a few exposed residues."""
        trace, length = (
            surfaces.load(self.work, self.name)["alpha_carbons"],
            int(np.exp(self.rng.uniform(0, 3))),
        )
        exposure = np.convolve(sample(self.query.solid.smooth, trace), np.ones(length), "valid")
        start = np.argsort(-exposure)[self.rng.integers(len(exposure) // 2)]
        return np.repeat(trace[start : start + length], 8, axis=0) + self.rng.normal(0, 1.1, (8 * length, 3))

    def _relatives(self, count: int) -> Iterator[tuple[str, str]]:
        others = self.others[(self.others["kind"] != "fragment") & (self.others["residues"] < 800)]
        if self.own["kind"] == "complex":
            others = others[others["kind"] == "domain"]
        is_family, is_complex = others["family"] == self.own["family"], others["kind"] == "complex"
        for relation, chosen, most in (
            ("family", is_family & ~is_complex, count),
            ("embedded", is_family & is_complex, 1),
            ("superfamily", ~is_family & ~is_complex & (others["label"] == self.own["label"]), count // 2),
        ):
            yield from ((name, relation) for name in self.rng.permutation(others.index[chosen])[:most])

    def _strangers(self, count: int) -> list[tuple[str, str]]:
        """Of all sizes, and more often of the query's own, as relatives are."""
        others = self.others[[self.own["folds"].isdisjoint(folds) for folds in self.others["folds"]]]
        ratios = np.log(others["residues"].to_numpy() / self.own["residues"])
        chances = np.where(others["kind"] == "complex", 0.8, 1) * (1 + 1.5 * np.exp(-((ratios / 0.3) ** 2)))
        return [
            (name, "none") for name in self.rng.choice(others.index, count, False, chances / chances.sum())
        ]

    def _pair(self, asked: Asked, name: str, relation: str) -> dict:
        target = solid(self.work, name)
        pose = asked.best_pose(target)
        return {
            "query": self.name,
            "target": name,
            "relation": relation,
            "pose": pose,
            "evidence": asked.gauge.evidence(target, pose),
            "traits": np.r_[asked.gauge.traits, target.traits],
            "potential": asked.gauge.potential_similarity(target, pose),
        }
