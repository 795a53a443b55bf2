"""What the lesson on MCA says, against what it computes and against pandas and NumPy."""

import numpy as np
import pandas as pd
from pytest import approx
from scipy.spatial import procrustes

from eigenlens.api import project
from eigenlens.data.builtin.habits import habits
from support.lessons import claim, step_of

ANSWERS = habits().frame.iloc[:, :-1]


def marked(trace):
    return np.column_stack([trace["x"], trace["y"]])


def test_each_diamond_is_an_average_and_eta_squared_is_what_the_averages_explain():
    show = claim(
        "mca", 1, "each diamond is the average", "Transport and news part the people well", "Pets say little"
    )
    means = {}
    for number, name in enumerate(ANSWERS, 1):
        shown = show(question=number)
        people = pd.DataFrame(shown.points(1))
        groups = people.groupby(ANSWERS[name])
        assert marked(shown.traces(1)[1]) == approx(groups.mean().to_numpy(), abs=1e-5)
        etas = groups.transform("mean").var() / people.var()
        assert [shown["first"], shown["second"]] == approx(list(etas), abs=1e-5)
        means[name] = etas.mean()
    assert min(means["transport"], means["news"]) > 0.45 and means["pet"] == min(means.values()) < 0.2


def test_answers_of_the_same_people_lie_together():
    show = claim("mca", 2, "Bike and phone go together", "bus and newspaper", "The pets come last")
    names = show(named=18).traces(1)[-1]
    places = pd.DataFrame(marked(names), [each.strip() for each in names["text"]])
    assert set(places.index[-3:]) == set(ANSWERS["pet"])
    for first, second in (("bike", "phone"), ("bus", "newspaper")):
        assert second in ((places - places.loc[first]) ** 2).sum(axis=1).nsmallest(4).index
    together = pd.get_dummies(ANSWERS, prefix="", prefix_sep="").corr().loc[places.index, places.index]
    apart = np.triu_indices(18, 1)
    assert np.corrcoef(together.to_numpy()[apart], (places @ places.T).to_numpy()[apart])[0, 1] > 0.85
    parts = [show(named=count)["named"] for count in range(3, 19)]
    assert (np.diff(parts, 2) < 0).all() and parts[-1] == approx(1)


def test_raw_shares_stay_low_and_corrected_ones_high():
    show = claim("mca", 3, "under two thirds", "even random answers get more than half")
    shown = [show(pull=pull) for pull in step_of("mca", 3).controls[0].grid]
    assert max(each["raw"] for each in shown) < 2 / 3 and min(each["corrected"] for each in shown) > 0.5
    assert max(max(each.traces(2)[0]["y"]) for each in shown) < shown[0].exhibit.panels[1].y["range"][1]
    dummies = pd.get_dummies(ANSWERS).to_numpy(float)
    inertias = np.linalg.svdvals((dummies - dummies.mean(axis=0)) / np.sqrt(dummies.sum(axis=0))) ** 2
    assert show()["raw"] == approx(inertias[:2].sum() / inertias.sum())


def test_the_fewer_stop_the_farther_out_they_lie_on_the_first_dimension():
    show = claim(
        "mca", 4, "dimension of their own", "the fewer they are, the farther", "take the first dimension"
    )
    shown = [show(skipping=count) for count in range(1, 13)]
    assert min(each["part"] for each in shown) > 0.9
    assert (np.diff([each["distance"] for each in shown]) < 0).all()
    for each in (shown[0], shown[-1]):
        before, after = (
            each.points(1)[12:],
            project(each.exhibit.table.frame, "mca", 3).coordinates.iloc[12:, 1:],
        )
        assert procrustes(before, after)[2] < 0.02
