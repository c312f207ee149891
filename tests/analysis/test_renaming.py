"""No section depends on what things are called, or on the order of the rows."""

import numpy as np
import pandas as pd
import pytest

from analysis.report import build_report
from analysis.sections.registry import section_specs
from tests.analysis.simulated import grid_study, high_pairs, low_pairs, swapped

ID_COLUMNS = {
    "annotator": ["annotator"],
    "claim": ["claim"],
    "text": ["left", "right", "gold"],
    "technique": ["left_technique", "right_technique"],
    "style": ["left_style", "right_style"],
    "condition": ["left_condition", "right_condition"],
    "theme": ["theme"],
}
# These need enough annotators for two anonymous groups.
OF_GROUPS = ["participants", "audiences"]
QUICK = {"consistency_permutations": 200, "concordance_permutations": 200, "bootstraps": 10}


def judgments(rng, habits):
    """Annotators judge nearly the same pairs, on sides and with habits of their own."""
    frame = grid_study(annotators=1, pairs_each=36, techniques=3, styles=3)[0]
    validation = [high_pairs([[4, 1], [1, 4]]), low_pairs([True, False] * 4)]
    frame = pd.concat([frame, *(rows.assign(claim=c) for rows in validation for c in "xy")])
    frame = frame.assign(kpi="k").fillna("").reset_index(drop=True)
    people = []
    for name, habit in enumerate(habits):
        turned = rng.random(len(frame)) < 0.5
        own = pd.concat([frame[~turned], swapped(frame[turned])]).assign(annotator=str(name))
        own["left_chosen"] ^= rng.random(len(own)) < 0.15
        own["left_chosen"] |= rng.random(len(own)) < habit
        people.append(own)
    frame = pd.concat(people, ignore_index=True)
    for side in ("left", "right"):
        frame[f"{side}_condition"] = frame[f"{side}_style"]
        frame[f"{side}_text"] = ["word " * (1 + sum(map(ord, text)) % 7) for text in frame[side]]
    return frame.assign(theme=frame["claim"])


def renamed(frame, rng):
    """With new ids in a random order, and a table from each new id to the old one."""
    frame, old = frame.copy(), {}
    for kind, columns in ID_COLUMNS.items():
        ids = sorted(set(frame[columns].to_numpy().ravel()) - {""})
        # The first technique and style are the LASSO's reference levels, so they stay first.
        kept = int(kind in ("technique", "style"))
        places = np.arange(len(ids))
        while rng and (places == np.arange(len(ids))).all():
            rng.shuffle(places[kept:])
        new = {name: f"{kind}-{place}" for name, place in zip(ids, places, strict=True)}
        frame[columns] = frame[columns].map(lambda name, new=new: new.get(name, name))
        old |= {new[name]: f"{kind} {name}" for name in ids}
    return frame.sample(frac=1, random_state=rng) if rng else frame, old


def tables(frame, sections, rng=None, seed=0):
    """Each table's figures, by the original names of what a row is about."""
    frame, old = renamed(frame, rng)
    found = {}
    ages = {name: ("young", "old")[int(old[name].split()[1]) % 2] for name in frame["annotator"]}
    background = pd.DataFrame({"Age": ages})
    report = build_report(frame, sections, seed=seed, background=background, **QUICK)
    for key, table in report.tables.items():
        figures = table.select_dtypes(["number", "bool"]).astype(float)
        words = table.drop(columns=figures.columns).to_numpy()
        # Sorted, since either of two annotators may be named first.
        figures.index = [" ".join(sorted(old.get(w, str(w)) for w in row)) for row in words]
        found[key] = figures.sort_index()
    return found


@pytest.fixture(scope="module")
def reports():
    rng = np.random.default_rng(0)
    others = [key for key in section_specs() if key not in OF_GROUPS]
    found = {}
    for sections, habits in ((others, [0, 0.1, 0.2, 0.3]), (OF_GROUPS, [0, 0.1, 0.2] * 4)):
        frame = judgments(rng, habits)
        reseeded = [tables(frame, sections, seed=seed) for seed in (1, 2)]
        three = tables(frame, sections), tables(frame, sections, rng), reseeded
        found |= dict.fromkeys(sections, three)
    return found


@pytest.mark.parametrize("section", section_specs())
def test_renaming_and_reordering_change_no_more_than_another_seed_does(section, reports):
    original, other, reseeded = reports[section]
    for key in section_specs()[section].table_keys:
        assert len(original[key]), f"The study has no rows for {key}: extend it."
        assert list(other[key].index) == list(original[key].index)
        assert other[key].isna().equals(original[key].isna())
        # A figure that no seed moves must stay as it is.
        noise = pd.concat([(each[key] - original[key]).abs() for each in reseeded]).max()
        change = (other[key] - original[key]).abs().max()
        assert not dict(change[change > 3 * noise + 1e-4]), key
