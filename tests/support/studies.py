"""Made-up studies whose truth is known."""

import numpy as np
import pandas as pd

SWAPPED = "S07"
RESPONDING = 0.05


def gene_counts(genes, samples=48):
    """Genes × samples, and a shuffled sample sheet that calls one treated sample a control.

    The genes named UP… and DOWN… respond to the treatment. A weaker batch effect touches others.
    """
    random = np.random.default_rng(1)
    place, moved = np.arange(samples), int(genes * RESPONDING)
    ids = np.array([f"S{number:02}" for number in place + 1])
    said, batch = place >= samples // 2, place % 2
    treated = said | (ids == SWAPPED)
    levels = random.normal(4, 1.8, (genes, 1)) + random.normal(0, 0.3, samples)
    signs = np.resize([1, -1], moved)
    levels[:moved] += np.outer(signs * random.uniform(1, 2.5, moved), treated - 0.5)
    levels[moved : 3 * moved] += np.outer(random.normal(0, 0.7, 2 * moved), batch - 0.5)
    counts = random.poisson(random.gamma(12, np.exp(levels) / 12))
    kinds = [*np.where(signs > 0, "UP", "DOWN"), *["GENE"] * (genes - moved)]
    names = pd.Index([f"{kind}{number}" for number, kind in enumerate(kinds)], name="gene")
    sheet = {"sample": ids, "condition": np.where(said, "treated", "control"), "batch": batch + 1}
    return (
        pd.DataFrame(counts, names, ids).sample(frac=1, random_state=0),
        pd.DataFrame(sheet).set_index("sample").sample(frac=1, random_state=0),
    )


def questionnaire(people=600):
    """Five items for each of five correlated traits, with a few gaps, and two further columns."""
    random = np.random.default_rng(2)
    traits = 0.85 * random.normal(size=(people, 5)) + 0.5 * random.normal(size=(people, 1))
    weights = random.uniform(0.6, 0.8, 25) * np.resize([-1, 1, 1, 1, 1], 25)
    levels = traits.repeat(5, axis=1) * weights + 0.7 * random.normal(size=(people, 25))
    items = [f"{trait}{number}" for trait in "ACENO" for number in range(1, 6)]
    answers = pd.DataFrame(np.digitize(levels, [-1.4, -0.7, 0, 0.7, 1.4]) + 1, columns=items)
    answers = answers.mask(random.random(answers.shape) < 0.002)
    return answers.assign(education=random.integers(1, 6, people), age=random.integers(18, 70, people))


def provinces():
    names = ["北京", "天津", "河北", "山西", "辽宁", "吉林", "上海", "江苏", "浙江", "安徽", "福建", "江西"]
    values = np.random.default_rng(3).normal([9000, 70, 300, 40], [2000, 9, 60, 8], (len(names), 4))
    return pd.DataFrame(values.round(1), names, ["人均收入", "普及率", "卫生院", "住宅"])
