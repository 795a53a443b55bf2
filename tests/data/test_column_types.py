"""Types that a user gives, ordered answers, codes for no answer, detection limits and long tables."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import eigenlens
from eigenlens.core.notes import warnings_in
from eigenlens.data.column_types import type_of
from eigenlens.data.options import TYPES

SCORES = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (200, 4)), columns=["q1", "q2", "q3", "q4"])
AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


def worded(answers):
    return SCORES.map(lambda score: answers[score - 1])


def csv(frame):
    return frame.to_csv(index=False)


def scores(table, names=SCORES.columns):
    assert all(table.roles[name] == "feature" for name in names)
    return pd.DataFrame({name: table.frame[name].cat.codes + 1 for name in names})


def said(table):
    return " ".join(map(str, table.notes))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        words := st.text(',:;<" a\n中', max_size=4),
        st.sampled_from(["number", "ignore"]) | st.lists(words, min_size=2, max_size=3, unique=True),
    )
)
def test_types_survive_a_link(types):
    assert TYPES.parse(TYPES.format(parsed := TYPES.parse(types))) == parsed


@pytest.mark.parametrize("wrong", ["q1", "q1:numeric", "q1:a<a", {"q1": 3}, 5])
def test_types_that_are_none(wrong):
    with pytest.raises(eigenlens.InputError, match="Column types must be"):
        TYPES.parse(wrong)


@pytest.mark.parametrize(
    "answers",
    [
        AGREE,
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        [
            "Not at all important",
            "Slightly important",
            "Moderately important",
            "Very important",
            "Extremely important",
        ],
        ["Not at all", "A little bit", "Moderately", "Quite a bit", "Extremely"],
        ["很不满意", "不太满意", "一般", "比较满意", "非常满意"],
        ["从不", "很少", "有时", "经常", "总是"],
        ["0 = nie", "1 = selten", "2 = manchmal", "3 = oft", "4 = immer"],
        ["1 - gar nicht", 2, 3, 4, "5 - sehr"],
        ["Strongly disagree", 2, 3, 4, "Strongly agree"],
        ["(1) Useless", "(2)", "(3)", "(4)", "(5) Vital"],
        ["Strong disagree", "Disagree", "Neither", "Agree", "Strong agree"],
        ["E.非常不同意", "D.不同意", "C.既不同意也不反对", "B.同意", "A.非常同意"],
        ["Never or hardly ever", "Rarely (once a term)", "Some lessons", "Most lessons", "All lessons"],
        ["Never", "Less than once a month", "Monthly", "2-3 times a week", "Every day"],
    ],
    ids=lambda answers: str(answers[0]),
)
def test_a_shared_scale(answers, read):
    np.testing.assert_array_equal(scores(read(csv(worded(answers)))), SCORES)


def test_lengths_of_time_are_no_frequencies(read):
    lengths = ["Less than a day", "A day", "A week", "A month", "More than a year"]
    assert type_of(read(csv(worded(lengths))), "q1") == "category"


def test_answers_that_a_column_lacks_or_that_are_none(read):
    frame = worded(AGREE).replace({"q1": {"Disagree": "Don’t know"}})
    table = read(csv(frame))
    np.testing.assert_array_equal(scores(table), SCORES.replace({"q1": {2: 0}}))
    assert "“Don’t know”" in said(table)
    numbered = worded(["1 nie", "2 selten", "3 oft", "4 immer", "9 weiß nicht"])
    np.testing.assert_array_equal(scores(read(csv(numbered))), SCORES.replace(5, 0))


def test_slips_of_typing_cost_a_column_no_more_than_their_cells(read):
    frame, expected = worded(AGREE), SCORES.copy()
    frame.loc[0], frame.loc[1, "q2"], expected.loc[1, "q2"] = frame.loc[0].str.upper() + ".", "Agre", 0
    np.testing.assert_array_equal(scores(read(csv(frame))), expected)


def test_what_shares_no_scale_stays_a_category_in_its_order(read):
    orders = {
        "risk": ["low", "medium", "high"],
        "age": ["Under 18", "18-30", "31-60", "60+"],
        "dose": ["<0.5", "0.5-1.25", "1.5-10", ">10"],
        "side": ["1 North", "2 South", "3 East"],
        "job": ["1 Cook", "2 Clerk", "3 Nurse"],
    }
    frame = SCORES.assign(**{name: np.resize(each[::-1], 200) for name, each in orders.items()})
    table = read(csv(frame))
    assert {name: list(table.frame[name].cat.categories) for name in orders} == orders
    assert {type_of(table, name) for name in orders} == {"category"}


def test_types_overrule_the_guesses(read):
    frame = worded(["ice", "cold", "mild", "warm", "hot"]).assign(
        id=np.arange(200)[::-1], cluster=SCORES.q1 * 5, x=SCORES.q2 * 1.5, mixed=[1, 2, 3, 4, "other"] * 40
    )
    types = "q1,q2:ice<cold<mild<warm<hot;q3:text;q4:ignore;cluster:category;id:number;mixed:text"
    table = read(csv(frame), types=TYPES.parse(types))
    np.testing.assert_array_equal(scores(table, ["q1", "q2"]), SCORES[["q1", "q2"]])
    assert list(table.frame["cluster"].cat.categories) == ["5", "10", "15", "20", "25"]
    assert (table.roles["cluster"], table.roles["id"], type_of(table, "q3")) == ("label", "feature", "text")
    assert table.ignored == ("q4",) and "other" in table.frame["mixed"].cat.categories
    with pytest.raises(eigenlens.InputError, match="no column “q5”"):
        read(csv(frame), types=TYPES.parse("q5:ignore"))


def test_a_built_in_table_keeps_its_other_roles():
    projection = eigenlens.project("iris", types={"sepal width (cm)": "ignore"})
    assert (len(projection.features), projection.label) == (3, "species")


@pytest.mark.filterwarnings("ignore:The script holds")
@pytest.mark.parametrize("place", [0, 2])
def test_an_ignored_column_leaves_no_trace(place, tmp_path):
    frame = worded(AGREE).assign(age=["lost", *range(20, 219)])
    frame.insert(place, "email", [f"p{at}@secret.org" for at in range(200)])
    frame.to_csv(path := tmp_path / "survey.csv", index=False)
    frame[["email"]].assign(wave=["a", "b"] * 100)[3:].to_csv(waves := tmp_path / "waves.csv", index=False)
    projection = eigenlens.project(path, types={"email": "ignore"}, annotations=waves)
    assert projection.label == "wave"
    for name in ("a.eigenlens", "a.csv", "a.xlsx", "a.py", "a.html"):
        projection.save(out := tmp_path / name)
        parts = (
            map(zipfile.ZipFile(out).read, zipfile.ZipFile(out).namelist()) if zipfile.is_zipfile(out) else ()
        )
        assert all(b"secret.org" not in part for part in (out.read_bytes(), *parts)), name
    pd.testing.assert_frame_equal(
        (loaded := eigenlens.load(tmp_path / "a.eigenlens")).coordinates, projection.coordinates
    )
    with zipfile.ZipFile(tmp_path / "a.eigenlens") as archive, archive.open("table.parquet") as part:
        assert "secret.org" not in pd.read_parquet(part).to_csv()
    np.testing.assert_allclose(loaded.transform(frame[1:4]), projection.coordinates[:3])


@pytest.mark.parametrize(
    ("top", "codes"), [(5, [9]), (7, [9]), (5, [8, 9]), (10, [99]), (4, [-1, -9]), (2, [9])]
)
def test_codes_beside_a_scale(top, codes, read):
    random = np.random.default_rng(top)
    items = pd.DataFrame(random.integers(1, top + 1, (300, 5))).add_prefix("q")
    unanswered = random.random(items.shape) < 0.03
    frame = items.mask(unanswered, random.choice(codes, items.shape)).assign(visits=random.poisson(6, 300))
    np.testing.assert_array_equal(read(frame).frame, items.mask(unanswered).assign(visits=frame.visits))
    np.testing.assert_array_equal(read(frame, missing_codes=()).frame, frame)


@pytest.mark.parametrize("shape", [(20, 30), (300, 50), (2000, 8), (6, 3000)])
def test_counts_hold_no_codes(shape, read):
    for seed in range(8):
        random = np.random.default_rng(seed)
        means = random.lognormal(0.5, seed / 4, shape[1])
        table = read(
            pd.DataFrame(random.negative_binomial(3, 3 / (3 + means), shape)).add_prefix("s"), totals=False
        )
        assert not table.frame.isna().any(axis=None)


def test_a_far_code_is_found_in_any_row_and_a_doubtful_one_is_warned_of(read):
    frame = pd.DataFrame(np.random.default_rng(0).normal(5, 1, (100_000, 3)), columns=["a", "b", "c"])
    frame.loc[77_777, "a"], frame.loc[5, "b"] = -9999, 99
    table = read(frame)
    assert table.frame.isna().sum().tolist() == [1, 0, 0]
    [doubt] = warnings_in(table.notes)
    assert read(frame, **doubt.remedy.options).frame.isna().sum().tolist() == [1, 1, 0]


def test_new_rows_have_the_same_codes():
    frame = SCORES.mask(np.random.default_rng(1).random(SCORES.shape) < 0.03, 9)
    projection = eigenlens.project(frame, missing="median")
    np.testing.assert_allclose(projection.transform(frame), projection.coordinates, atol=1e-9)


def test_detection_limits(read):
    table = read("a;b;c\n<0,5;<1;>20\n0,7;<1;3,5\n< 0,2;<1;4\n1,5;2;5\n")
    np.testing.assert_array_equal(table.frame, [[0.25, 0.5, 20], [0.7, 0.5, 3.5], [0.1, 0.5, 4], [1.5, 2, 5]])
    assert "6 values of a, b, c are detection limits" in said(table)


def test_a_table_of_words_under_r_row_numbers(read):
    frame = worded(["ice", "cold", "mild", "warm", "hot"]).set_axis(range(1, 201))
    assert read(frame.to_csv()).frame.astype("str").equals(frame)


def test_true_and_false_in_a_file(read):
    np.testing.assert_array_equal(read(csv(SCORES > 3).upper()).frame, SCORES > 3)
    assert read(csv(SCORES.assign(done=SCORES.q1 > 3))).roles["done"] == "label"


def test_a_long_table(plants, read):
    long = plants.reset_index(names="plant").melt(["plant", "soil"], var_name="trait")[1:]
    long = long.assign(unit=long.trait.str[0]).sample(frac=1, random_state=0)
    with pytest.raises(eigenlens.InputError) as refusal:
        eigenlens.project(long)
    table = read(csv(long), **refusal.value.remedies[0].options)
    expected = plants.drop(columns="soil").assign(height=plants.height.mask(plants.index == "p0"))
    np.testing.assert_array_equal(table.frame.loc[plants.index, list(expected)], expected)
    assert table.roles["soil"] == "label"
    with pytest.raises(eigenlens.InputError, match="repeated rows"):
        read(csv(pd.concat([long, long[:1]])), pivot="trait")


@pytest.mark.parametrize("items", [SCORES, worded(AGREE)], ids=["numbers", "words"])
def test_a_survey_platforms_export(items, save):
    random = np.random.default_rng(0)
    about = {
        "StartDate": "2030-01-31 10:00:00",
        "Status": ["IP Address"] * 198 + ["Survey Preview"] * 2,
        "Progress": random.choice([100, 100, 40], 200),
        "Duration (in seconds)": random.integers(30, 900, 200),
        "ResponseId": [f"R_{at}" for at in range(200)],
        "LocationLatitude": random.normal(50, 3, 200),
    }
    frame = pd.concat(
        [pd.DataFrame(about), items.astype(object).mask(items.index.to_series() >= 190, axis=0)], axis=1
    )
    frame["q4_TEXT"] = ["cats", "cats", "dogs", "dogs"] + [None] * 196
    questions = [*about, "How is it? - A", "How is it? - B", "How is it? - B", "How is it? - C", "Other"]
    heads = [questions, [f'{{"ImportId":"{name}"}}' for name in frame]]
    projection = eigenlens.project(save(csv(pd.concat([pd.DataFrame(heads, columns=frame.columns), frame]))))
    assert (projection.features, projection.label, len(projection.coordinates)) == (list(SCORES), None, 190)


def test_names_that_misled(read, plants):
    frame = plants.iloc[:, :3].assign(fold=[11, 12, 12, 14, 12, 11, 19, 12, 14, 14, 11, 12], x=plants.mass)
    assert read(frame).roles["fold"] == "feature"
    assert read(frame.assign(fold=[1, 2, 3] * 4)).roles["fold"] == "label"
    table = read(csv(plants.reset_index(names="sample_id")[["soil", "sample_id", "height", "mass"]]))
    assert (list(table.frame.index), list(table.frame)) == (list(plants.index), ["soil", "height", "mass"])
    rows = plants.iloc[:, :3].to_csv(sep="\t", index=False, header=False)
    for header in ("height leaves mass\n", "height leaves\tmass\n", "height  leaves \t mass\n"):
        assert list(read(header + rows).frame) == ["height", "leaves", "mass"]


def test_species_that_were_not_seen(read):
    random = np.random.default_rng(0)
    counts = pd.DataFrame(random.zipf(1.8, (12, 15)).clip(max=60) * (random.random((12, 15)) < 0.55))
    counts = counts.rename(index="plot {}".format, columns="sp{}".format).rename_axis(
        index="plot", columns="species"
    )
    listed = counts.stack().loc[lambda each: each > 0].rename("count").reset_index()
    with pytest.raises(eigenlens.InputError, match="each “species” is a column"):
        eigenlens.project(listed)
    np.testing.assert_array_equal(read(csv(listed), pivot="species").frame[counts.columns], counts)
    assert "empty cells for 0" in eigenlens.project(counts[counts > 0]).notes[0]
    ratings = listed.assign(count=listed["count"].clip(upper=5))
    assert read(csv(ratings), pivot="species").frame.isna().any(axis=None)
