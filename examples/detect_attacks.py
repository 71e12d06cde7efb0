"""Two baseline detectors for a data set: python examples/detect_attacks.py DATA

It needs scikit-learn. The detectors train on the phase `eval`. The runs' other evaluations, from
a campaign's [[evaluate]] table, are the setting that they never saw.
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer

DETECTORS = {
    "logistic regression": lambda: make_pipeline(
        SimpleImputer(add_indicator=True, keep_empty_features=True),
        QuantileTransformer(n_quantiles=100, random_state=0),  # some counts have very long tails
        LogisticRegression(C=100, max_iter=2000),
    ),
    "random forest": lambda: RandomForestClassifier(random_state=0),
}


def read(folder: Path, part: str, seen: bool) -> tuple[pd.DataFrame, pd.Series]:
    features = pd.read_parquet(folder / part / "features.parquet")
    labels = pd.read_parquet(folder / part / "labels.parquet")
    keep = (labels.phase == "eval") == seen
    return features[keep], labels.label[keep]


def scores(truth: pd.Series, predicted) -> pd.DataFrame:
    """An attack's false alarms are the share of the normal rows that get its label."""
    rows = {}
    for attack in sorted(set(truth) - {"normal"}):
        rows[attack] = {
            "precision": (truth[predicted == attack] == attack).mean(),
            "recall": (predicted[truth == attack] == attack).mean(),
            "false alarms": (predicted[truth == "normal"] == attack).mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def evaluate(folder: Path, make_detector) -> pd.DataFrame:
    x, y = read(folder, "train", seen=True)
    detector, found = make_detector().fit(x, y), {}
    for name, seen in (("held-out seeds", True), ("unseen setting", False)):
        test_x, test_y = read(folder, "test", seen)
        if len(test_y):
            found[name] = scores(test_y, detector.predict(test_x))

    # The usual mistake: the same rows and as many for training, but shuffled across the seeds.
    test_x, test_y = read(folder, "test", seen=True)
    x, test_x, y, test_y = train_test_split(
        pd.concat([x, test_x]), pd.concat([y, test_y]), train_size=len(y), random_state=0
    )
    found["split by row"] = scores(test_y, make_detector().fit(x, y).predict(test_x))
    return pd.concat(found)


if __name__ == "__main__":
    for title, make in DETECTORS.items():
        table = evaluate(Path(sys.argv[1]), make)
        excess = (table.loc["split by row"] - table.loc["held-out seeds"]).mean()
        print(title, table.round(3).to_string(), sep="\n")
        print(
            f"A split by row changes the mean precision by {excess.precision:+.3f}, "
            f"and the mean recall by {excess.recall:+.3f}.\n"
        )
