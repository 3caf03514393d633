"""A query that is ready to be laid on targets: a whole surface, a profile or a site."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surfdom.methods.fit import matching, site
from surfdom.methods.fit.description import Query, Solid
from surfdom.methods.fit.evidence import Gauge
from surfdom.methods.fit.links import Link
from surfdom.methods.fit.scan import Probe

_FURTHER_TRIES = 3  # a profile and its members are two more tries at a target, after the query's own


@dataclass(frozen=True, eq=False)
class Asked:
    gauge: Gauge
    probe: Probe
    links: Sequence[Link] = ()

    @classmethod
    def whole(cls, query: Query, links: Sequence[Link] = ()) -> "Asked":
        return cls(
            Gauge.of(query, "whole" if query.members == 1 else "profile"), matching.probe_of(query), links
        )

    @classmethod
    def site(cls, patch: Query) -> "Asked":
        return cls(Gauge.of(patch, "site"), site.probe_of(patch))

    @property
    def query(self) -> Query:
        return self.gauge.query

    @property
    def is_site(self) -> bool:
        return self.gauge.kind == "site"

    def best_pose(self, target: Solid) -> np.ndarray:
        return (site if self.is_site else matching).best_pose(self.query, self.probe, target)

    def log_p(self, target: Solid, pose: np.ndarray) -> float:
        """What is found through other hits is no surer than they are."""
        own = self.gauge.log_p(target, pose)
        if not self.links:
            return own
        ways = [(own + np.log(_FURTHER_TRIES), max(link.log_p for link in self.links))]
        for link in self.links:
            onward = link.gauge.log_p(target, link.pose(target, pose))
            ways.append((onward + np.log(_FURTHER_TRIES * len(self.links)), link.log_p))
        return min(0.0, *(float(np.logaddexp(*way)) for way in ways))
