"""A generated survey of categories."""

import numpy as np

from eigenlens.core.messages import SOURCE_LANGUAGE, Message, message, use_language
from eigenlens.core.table import Role, Table

PEOPLE = 400
GROUP, GROUPS = message("group"), (message("students"), message("parents"), message("retired"))
QUESTIONS = {
    message("transport"): (message("bike"), message("car"), message("bus")),
    message("news"): (message("phone"), message("radio"), message("newspaper")),
    message("drink"): (message("cola"), message("coffee"), message("tea")),
    message("holiday"): (message("festival"), message("beach"), message("cruise")),
    message("evening"): (message("games"), message("television"), message("books")),
    message("pet"): (message("fish"), message("dog"), message("cat")),
}
TURNS = np.array([10, -10, 30, -30, 50, -50])
"""In degrees, how far each question's answers lean from the three groups."""
TELLING = np.array([1.3, 1.3, 1, 1, 0.8, 0.45])


def habits(pull: float = 1.2, skipping: int = 0) -> Table:
    """People have two hidden tastes, which `pull` them to some answers. A few may skip the last four."""
    import pandas as pd

    random, groups = np.random.default_rng(0), np.arange(PEOPLE) % 3
    tastes = np.exp(2j * np.pi * groups / 3) + random.normal(scale=0.55, size=(PEOPLE, 2)) @ [1, 1j]
    directions = np.exp(1j * np.radians(TURNS[:, None] + [0, 120, 240])) * TELLING[:, None]
    appeal = pull * (tastes[:, None, None] * directions.conj()).real + [0.3, 0, -0.3]
    codes = (appeal + random.gumbel(size=appeal.shape)).argmax(axis=2)
    codes[:skipping, 2:] = -1

    frame, titles = pd.DataFrame(), dict[tuple[str, str | None], Message]()
    with use_language(SOURCE_LANGUAGE):
        for (question, answers), chosen in zip(
            (QUESTIONS | {GROUP: GROUPS}).items(), [*codes.T, groups], strict=True
        ):
            frame[name := str(question)] = pd.Categorical.from_codes(chosen, list(map(str, answers)))
            titles[name, None] = question
            for answer in answers:
                feature = message("{question} = {answer}", question=question, answer=answer)
                titles |= {(name, str(answer)): answer, (str(feature), None): feature}
    roles: dict[str, Role] = {**dict.fromkeys(frame.columns, "annotation"), frame.columns[-1]: "label"}
    return Table(frame=frame, roles=roles, titles=titles, kind="categories")
