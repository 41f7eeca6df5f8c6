"""Pickles one model of each type with the installed release, and writes its ranking as JSON.

Usage: python make.py VERSION

VERSION is the pickle format version. Only the release that introduces it writes its files.
"""

import datetime
import pickle
import sys
from pathlib import Path

import numpy as np
import polars as pl
import scipy.sparse
import topicterms as tt

OUTPUT_DIRECTORY = Path(__file__).parent
TERMS, COUNTS = ["ant", "bee", "café", "河流"], [3, 1, 4, 2]
WEIGHTS = np.array([[4.0, 3, 0, 1], [1, 0, 3, 5]])
DAYS = [datetime.date(2020, 1, 9), datetime.date(2020, 1, 3)]

group_models = [tt.TopicModel(beta, TERMS, COUNTS, [1, 2]) for beta in (WEIGHTS, WEIGHTS[::-1])]
groups = pl.DataFrame({"year": [1990, 2000], "lang": "en"})
content_fit = {
    "vocab": TERMS,
    "beta": {
        "logbeta": [
            np.log((beta + 1) / (beta + 1).sum(1)[:, None]) for beta in (WEIGHTS, WEIGHTS[::-1])
        ],
        "kappa": {"params": list(np.arange(-8, 24).reshape(8, 4) % 7 / 4)},
    },
    "settings": {
        "dim": {"wcounts": {"x": COUNTS}},
        "covariates": {"yvarlevels": ["left", "right"], "betaindex": [1, 2, 2]},
    },
}
models = {
    "dense": tt.TopicModel(np.asfortranarray(WEIGHTS, np.float32), TERMS, COUNTS, ["war", "art"]),
    "sparse": tt.TopicModel(scipy.sparse.csr_array(WEIGHTS), TERMS, COUNTS, [7, 3]),
    "grouped": tt.GroupedModel(groups, group_models, [30, 10]),
    "classes": tt.class_model(WEIGHTS, DAYS, TERMS),
    "content": tt.read_model(content_fit),
}

for name, model in models.items():
    stem = OUTPUT_DIRECTORY / f"{name}.v{sys.argv[1]}"
    Path(f"{stem}.pickle").write_bytes(pickle.dumps(model))
    group_columns = model.groups.columns if isinstance(model, tt.GroupedModel) else None
    tt.topic_terms(model, ["prob", "frex", "score", "lift"], by=group_columns).write_json(
        f"{stem}.json"
    )
tt.kappa_terms(models["content"]).write_json(OUTPUT_DIRECTORY / f"kappa.v{sys.argv[1]}.json")
