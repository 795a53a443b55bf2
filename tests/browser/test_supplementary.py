"""Other columns, PERMANOVA and disagreeing labels in a real browser."""

import eigenlens
from support.r_meadows import SPECIES, meadows


def test_two_files_and_one_click_give_sites_species_and_environment(visitor, tmp_path):
    meadows()[SPECIES].to_csv(sites := tmp_path / "sites.csv")
    meadows()[["moisture", "soil"]].to_csv(environment := tmp_path / "environment.csv")
    visitor.open("dataset=iris&explain=outliers")
    visitor.page.get_by_role("button", name="Select the 2 rows").click()
    swapped = eigenlens.project("iris").disagreements().index + 1
    visitor.page.wait_for_function(
        "rows => new URLSearchParams(location.search).get('selected') === rows",
        arg=",".join(map(str, sorted(swapped))),
    )
    visitor.choose("Axes")
    assert not visitor.text("#associations")

    visitor.upload([sites, environment])
    visitor.press("Map them by NMDS of Bray–Curtis distances")
    visitor.page.get_by_text("moisture goes with MDS 1").wait_for()
    written = "graph.layout.annotations.map(each => each.text)"
    assert {"moisture", "peat", "herba", "site 0"} <= set(visitor.plot(written))
    visitor.press("Draw moisture")
    assert visitor.link["supplementary"] == "soil" and "moisture" not in visitor.plot(written)
    visitor.choose("Groups")
    visitor.page.get_by_text("soil accounts for 13.6% of the variation").wait_for()
