"""How columns are spelt for readers."""

METRIC_NAMES = {
    "nn": "NN",
    "first_tier": "First tier",
    "second_tier": "Second tier",
    "mrr": "MRR",
    "map": "mAP",
}
TRACK_NAMES = {"shape": "Shape", "electro": "Shape and potential"}
