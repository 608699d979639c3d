"""Simulates the two tables of docs/guide/fitting.md: `python examples/fields.py data/examples`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

SOILS = {"clay": 0.0, "loam": 0.6, "sand": -0.7}


def fields(rng: np.random.Generator, count: int, first: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "field_id": [f"F{first + number:03}" for number in range(count)],
            "soil": rng.choice(list(SOILS), count),
            "irrigated": rng.choice(["yes", "no"], count),
            "rain": rng.normal(560, 90, count).round().astype(int),
            "nitrogen": rng.uniform(60, 220, count).round().astype(int),
            "ph": rng.normal(6.5, 0.4, count).round(1),
        }
    )


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    past = fields(rng, 240, 1)
    growth = past["soil"].map(SOILS) + 0.5 * (past["irrigated"] == "yes")
    growth += 0.006 * (past["rain"] - 560) + 0.014 * (past["nitrogen"] - 140)
    past["yield"] = (9 / (1 + np.exp(-1 - growth)) + rng.normal(0, 0.3, len(past))).round(2)
    past.to_csv(folder / "fields.csv", index=False)

    new = fields(rng, 3, 241)
    new.loc[2, ["rain", "nitrogen"]] = [150, 0]
    new.to_csv(folder / "new-fields.csv", index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
