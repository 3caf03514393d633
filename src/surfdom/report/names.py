"""How columns are spelt for readers, and what they mean."""

METRIC_NAMES = {
    "nn": "NN",
    "first_tier": "First tier",
    "second_tier": "Second tier",
    "mrr": "MRR",
    "map": "mAP",
}
TRACK_NAMES = {"shape": "Shape", "electro": "Shape and potential"}
PROTOCOL_MEANINGS = {"paper": "every item", "strict": "without the query's own protein"}
USES = {"collection": "uses the collection", "training": "trained on labels", "atoms": "sees atoms"}
DEFINITIONS = {
    "Relevant, C": (
        "An item is relevant to a query if it carries the query's class. C is the number of such items."
    ),
    "NN": "Nearest neighbour: 1 if the first item is relevant, and 0 if not.",
    "First tier": "The share of the relevant items that are among the first C. The ranking goes by it.",
    "Second tier": "The share of the relevant items that are among the first 2C.",
    "MRR": "Mean reciprocal rank: 1 over the rank of the first relevant item.",
    "mAP": (
        "Mean average precision: the share of relevant items down to each relevant item, averaged over those."
    ),
    "Embedded recall": (
        "The share that reaches the first C, of the relevant items with over twice the query's volume."
    ),
    "Σ z": (
        "As in CASP: each query's first tiers become z-scores over the methods, raised to −2 at least, "
        "and summed."
    ),
    "Score": (
        "The mean over each class's queries, then over classes. Tied items count as their mean over all "
        "orders."
    ),
    "Interval": (
        "Where the score could lie, with 95% confidence, on other classes, queries and items of the same "
        "kind."
    ),
    "Paired difference": (
        "One method's score less another's, class by class, so that a class's difficulty cancels out."
    ),
    "Like the best": (
        "Its difference from the best has p ≥ 0.05, after Holm's correction for all pairs on the track."
    ),
    "Chance": (
        "What a random order scores on average. A score is at chance if 5% of shuffles of the labels "
        "reach it."
    ),
    "Protocol": "paper ranks every item. strict leaves out the items of the query's own protein.",
    "Track": (
        "Shape gives a method the surfaces alone. Shape and potential adds the electrostatic potential "
        "on them."
    ),
}


def setting(protocol: str, track: str | None = None) -> str:
    return (
        f"{protocol} protocol"
        if track is None
        else f"{TRACK_NAMES[track].lower()} track, {protocol} protocol"
    )
