"""Fit how `fit` weighs its evidence, and its null models. Usage: judges.py WORK

It uses the shipped network, and prints how the judges do on the held-out folds. Matched pairs are kept
in WORK/pairs: delete that folder after a change to the search or the evidence.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from joblib import Parallel, delayed
from pairs import Asker, listing
from scipy.special import ndtri_exp
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import PolynomialFeatures

from surfdom.methods.fit.judging import FILE, LEVELS, Judge

HIDDEN, STEPS = 16, 2500
# Under about 30 residues a query is often one helix, which matches other helices too well for any null model.
SMALLEST = {"whole": 0.35, "profile": 0.35, "site": 60}  # in 10,000 Å³, and in points
BANDS = [0, 30, 60, 120, 250, 600, 1000, 10_000]  # residues


def matched(work: Path, table: pd.DataFrame, kind: str, names: pd.Index, ask: Callable) -> pd.DataFrame:
    file = work / "pairs" / f"{kind}.pickle"
    if not file.exists():
        jobs = (delayed(_pairs_of)(work, table, part, ask) for part in np.array_split(names.to_numpy(), 16))
        file.parent.mkdir(exist_ok=True)
        pd.DataFrame([pair for pairs in Parallel(-1)(jobs) for pair in pairs]).to_pickle(file)
    own = table[["held_out", "fold", "residues"]]
    return pd.read_pickle(file).join(own, "query").join(own["residues"].rename("target_residues"), "target")


def _pairs_of(work: Path, table: pd.DataFrame, names: np.ndarray, ask: Callable) -> list[dict]:
    return [pair for name in names for pair in ask(Asker(work, table, name))]


def columns(pairs: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.stack(pairs["evidence"]), np.stack(pairs["traits"]), (pairs["relation"] == "none").to_numpy()


def fitted_weights(pairs: pd.DataFrame) -> np.ndarray:
    """What the traits foretell of the evidence is taken out first, so that no size is favoured."""
    evidence, traits, is_stranger = columns(pairs)
    terms = PolynomialFeatures(2).fit_transform((traits - traits.mean(axis=0)) / traits.std(axis=0))
    known = terms[is_stranger]
    foretold = np.linalg.solve(known.T @ known + 30 * np.eye(known.shape[1]), known.T @ evidence[is_stranger])
    excess = evidence - terms @ foretold
    spread, counts = excess[is_stranger].std(axis=0), np.where(pairs["relation"] == "superfamily", 0.5, 1)
    weights = (
        LogisticRegression(C=0.05, max_iter=1000).fit(excess / spread, ~is_stranger, counts).coef_[0] / spread
    )
    return weights / (excess[is_stranger] @ weights).std()


def fitted_null(pairs: pd.DataFrame, weights: np.ndarray, smallest: float) -> Judge:
    """The quantiles come from folds that the mean and spread were not fitted on, as a user's will be."""
    pairs = pairs[pairs["relation"] == "none"]
    parts, scores = pd.factorize(pairs["fold"], sort=True)[0] % 5, []
    for part in range(5):
        scores.append(
            _expecting(pairs[parts != part], weights).standard_scores(*columns(pairs[parts == part])[:2])
        )
    standard = np.concatenate(scores)
    quantiles = np.quantile(standard, 1 - LEVELS)
    tail = standard[standard > quantiles[-2]] - quantiles[-2]
    scale = np.minimum(tail, np.quantile(tail, 0.98)).mean() / 0.98
    return replace(
        _expecting(pairs, weights), quantiles=quantiles, tail_scale=scale, smallest=np.array(smallest)
    )


def _expecting(pairs: pd.DataFrame, weights: np.ndarray) -> Judge:
    """With the mean and the spread alone."""
    evidence, traits, _ = columns(pairs)
    judge = Judge(weights, traits.min(axis=0), traits.max(axis=0), *[np.empty(0)] * 6)
    scores = evidence @ weights
    inputs, wanted = (
        torch.tensor(values).float() for values in (judge.scaled(traits), scores - scores.mean())
    )
    torch.manual_seed(0)
    first, last = torch.nn.Linear(traits.shape[1], HIDDEN), torch.nn.Linear(HIDDEN, 2)
    optimiser = torch.optim.Adam([*first.parameters(), *last.parameters()])
    for step in range(STEPS):
        batch = torch.randint(len(inputs), (1024,))
        mean, log_spread = last(first(inputs[batch]).tanh()).T
        errors = torch.nn.functional.huber_loss((wanted[batch] - mean) / log_spread.exp(), 0 * mean, delta=3)
        decay = (
            first.weight.square().sum() + last.weight[0].square().sum() / 20 + last.weight[1].square().sum()
        ) * 40
        optimiser.param_groups[0]["lr"] = 0.02 * (1 - step / STEPS)
        optimiser.zero_grad()
        (errors + log_spread.mean() + decay / len(inputs)).backward()
        optimiser.step()
    hidden, output = (
        torch.vstack([layer.weight.T, layer.bias]).detach().double().numpy() for layer in (first, last)
    )
    output[-1, 0] += scores.mean()
    return replace(judge, hidden=hidden, output=output)


def fitted_potential(judge: Judge, pairs: pd.DataFrame) -> np.ndarray:
    """Few surfaces have a potential, so its weight is held within bounds."""
    pairs = pairs[pairs["potential"].notna()]
    evidence, traits, is_stranger = columns(pairs)
    values, sizes = pairs["potential"].to_numpy(), judge.scaled(traits)[:, 0]
    mean = values[is_stranger].mean()
    slope = np.polyfit(sizes[is_stranger], np.log(np.abs(values[is_stranger] - mean) + 0.02), 1)[0]
    excess = (values - mean) / np.exp(slope * sizes)
    both = np.c_[-ndtri_exp(judge.log_p(evidence, traits)), excess / excess[is_stranger].std()]
    shape, potential = LogisticRegression().fit(both, ~is_stranger).coef_[0]
    return np.array([np.clip(potential / shape, 0.1, 0.6), mean, np.log(excess[is_stranger].std()), slope])


def fitted(kind: str, pairs: pd.DataFrame, like: Judge | None = None) -> Judge:
    pairs = pairs[~pairs["held_out"]]
    judge = fitted_null(pairs, like.weights if like else fitted_weights(pairs), np.log(SMALLEST[kind]))
    return replace(judge, potential=like.potential if like else fitted_potential(judge, pairs))


def report(kind: str, judge: Judge, pairs: pd.DataFrame) -> None:
    pairs = pairs[pairs["held_out"]]
    pairs = pairs[np.stack(pairs["traits"])[:, 0] >= judge.smallest]
    evidence, traits, _ = columns(pairs)
    log_p = judge.log_p(evidence, traits)
    pairs = pairs.assign(
        shape=np.exp(log_p), both=np.exp(judge.with_potential(log_p, pairs["potential"], traits))
    )
    print(f"\n{kind}, held-out folds: the number of pairs, and the share with p < 0.01")
    strangers, charged = pairs[pairs["relation"] == "none"], pairs.dropna(subset="both")
    groups = [
        (pairs["shape"], pairs["relation"]),
        (charged["both"], charged["relation"].rename("with the potential")),
        *(
            (strangers["shape"], pd.cut(strangers[side], BANDS, right=False))
            for side in ("residues", "target_residues")
        ),
    ]
    for p, keys in (group for group in groups if len(group[0])):
        print((p < 0.01).groupby(keys, observed=True).agg(["size", "mean"]).round(4).T.to_string())


def main(work: Path) -> None:
    table, judges = listing(work), {}
    is_domain, is_charged = table["kind"] == "domain", table["kind"] == "charged"
    related = (
        table[is_domain][table[is_domain].duplicated("family", keep=False)].groupby("family").head(5).index
    )
    is_chosen = table.index.isin(related) | table["held_out"] | ~is_domain | (np.arange(len(table)) % 3 == 0)

    def judged(kind: str, names: pd.Index, ask: Callable, like: Judge | None = None) -> None:
        pairs = matched(work, table, kind, names, ask)
        judges[kind] = fitted(kind, pairs, like)
        report(kind, judges[kind], pairs)

    judged("whole", table.index[is_chosen], Asker.whole)
    alike = table.index[is_domain & table.duplicated("label", keep=False) & is_chosen]
    others = table.index[table["kind"].isin(["fragment", "complex"])][::2]
    judged("profile", alike.append(others), partial(Asker.profile, judge=judges["whole"]), judges["whole"])
    judged("site", related[::2].append([table.index[is_charged], others[::3]]), Asker.sites)
    rounded = {
        kind: {k: np.round(v, 6).tolist() for k, v in asdict(judge).items()} for kind, judge in judges.items()
    }
    (work / FILE.name).write_text(json.dumps(rounded) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
