"""The Outliers tab in a real browser."""

import eigenlens


def test_the_small_chart_opens_a_row_and_a_second_file_is_placed(visitor, tmp_path):
    wine = eigenlens.project("wine")
    furthest = wine.outliers().sort_values("q").iloc[-1]
    visitor.open("dataset=wine&explain=outliers")
    visitor.page.wait_for_selector("#limits-chart .point")
    visitor.page.mouse.click(*visitor.place(furthest.t2, furthest.q, "limits-chart"))
    visitor.page.wait_for_url(f"**point={furthest.name + 1}*")
    visitor.settle()

    table = wine.reconstruct(13)
    (1.1 * table[:2] - 0.1 * table.mean()).set_axis(["first", "second"]).to_csv(path := tmp_path / "new.csv")
    with visitor.page.expect_file_chooser() as chooser:
        visitor.page.get_by_role("button", name="Add new rows").click()
    chooser.value.set_files(path)
    visitor.page.get_by_text("All 2 new rows are within the limits.").wait_for()
    assert visitor.settle() == "ready" and "new_rows" in visitor.link
    assert visitor.page.locator(".new-file").bounding_box()["y"] < visitor.page.viewport_size["height"] - 20
    visitor.page.mouse.move(*visitor.place(*wine.coordinates.iloc[1] * 1.1), steps=3)
    visitor.page.locator("#projection .hovertext", has_text="second").wait_for()


def test_a_new_outlier_is_listed_before_fitted_rows_that_lie_further_out(visitor, tmp_path):
    wine = eigenlens.project("wine")
    table, plane = wine.reconstruct(13), wine.reconstruct(2)
    worst = wine.outliers()["q"].idxmax()
    (plane + 0.9 * (table - plane)).loc[[worst]].set_axis(["milder"]).to_csv(path := tmp_path / "new.csv")
    visitor.open("dataset=wine&explain=outliers")
    with visitor.page.expect_file_chooser() as chooser:
        visitor.page.get_by_role("button", name="Add new rows").click()
    chooser.value.set_files(path)
    visitor.page.get_by_text("1 of 1 new rows is past a limit").wait_for()
    assert visitor.text(".row-links.ranked").split()[0] == "milder"
