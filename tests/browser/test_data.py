"""The Data view: the table, the roles, the guesses and the preparation."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from support.data_view import cells, expect_cells, expect_ticked, heads, measurements, saved, tick


def test_the_table_shows_types_gaps_and_what_is_left(visitor, tmp_path):
    table = measurements().assign(day=pd.date_range("2024-03-01", periods=30))
    table.loc[[2, 5], "width"] = np.nan
    visitor.open("view=data")
    assert visitor.upload(saved(tmp_path, table[["width", "kind", "day", "depth", "mass"]])) == "ready"
    expect_cells(visitor, 1, [f"{table.width[0]:.2f}", f"{table.width[1]:.2f}", ""])
    expect_cells(visitor, 3, ["2024-03-01"])
    width, kind, day = (heads(visitor).nth(place) for place in (1, 2, 3))
    expect(width).to_contain_text(f"2 gaps{table.width.min():.4g}{table.width.max():.4g}")
    expect(kind).to_contain_text("no gaps3 different")
    for head, type_ in ((width, "number"), (kind, "category"), (day, "date")):
        expect(head.get_by_label("Type of")).to_have_value(type_)
    expect(kind.get_by_role("img")).to_have_accessible_name("Commonest: ash (10), elm (10), oak (10)")
    expect(day.get_by_label("Role of").get_by_role("option")).to_have_text(["Label", "Annotation"])
    assert "28 of 30 rows × 3 features" in visitor.text("#data-report")
    assert "missing values: 3, 6" in visitor.text("#data-report")

    visitor.select("Missing values", "median")
    visitor.type("Most variable features", 2)
    assert "30 rows × 2 features" in visitor.text("#data-report")
    expect(visitor.page.locator(".checklist").get_by_text("left out")).to_have_count(1)
    assert visitor.link.items() >= {"missing": "median", "top": "2"}.items()


def test_a_long_table_is_sorted_on_the_server_and_sent_by_the_screenful(visitor, tmp_path):
    table = measurements(20_000)
    visitor.open("view=data")
    visitor.upload(saved(tmp_path, table))
    with visitor.page.expect_response(
        lambda reply: '"sort":"asc"' in (reply.request.post_data or "")
    ) as reply:
        visitor.press("Sort by depth")
    [block] = reply.value.json()["response"].values()
    assert len(block["getRowsResponse"]["rowData"]) == 100
    rising = table.sort_values("depth", kind="stable")
    expect_cells(visitor, 0, [str(row + 1) for row in rising.index[:3]])
    visitor.press("Sort by depth")
    expect_cells(visitor, 2, [f"{value:.2f}" for value in table.depth.nlargest(3)])
    assert visitor.link["data.sort"] == "down:depth"
    visitor.page.go_back()
    expect_cells(visitor, 0, [str(row + 1) for row in rising.index[:3]])
    visitor.page.go_forward()
    expect_cells(visitor, 2, [f"{table.depth.max():.2f}"])
    cells(visitor, 2).first.hover()
    visitor.page.mouse.wheel(0, 10**7)
    expect(cells(visitor, 2).last).to_have_text(f"{table.depth.min():.2f}")


def test_many_roles_change_at_once_and_outlast_a_reload(visitor, tmp_path):
    items = [f"{trait}{number}" for trait in "ACENO" for number in range(1, 6)]
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(1, 7, (60, 28)), columns=[*items, "school", "age", "hours"])
    visitor.open("view=data")
    visitor.upload(saved(tmp_path, table.assign(town=["Ely", "Rye"] * 30)))
    visitor.page.get_by_label("Find columns").press_sequentially("a1:o5", delay=60)
    expect(visitor.page.locator("#data-search")).to_contain_text("25 of 25 ticked")
    visitor.press("Only these")
    assert visitor.link["exclude"] == "school,age,hours"

    visitor.type("Find columns", "")
    tick(visitor, "A4")
    tick(visitor, "O5", "Shift")
    visitor.settle()
    assert (visitor.link["features"], visitor.link.get("exclude")) == ("A1,A2,A3", None)
    tick(visitor, "town")
    visitor.settle()
    visitor.select("Role of A1", "label")
    visitor.page.reload()
    visitor.settle()
    assert visitor.link.items() >= {"features": "A2,A3,town", "label": "A1"}.items()
    assert "60 rows × 4 features" in visitor.text("#data-report")
    assert "One-hot encoded town" in visitor.text("#data-report")
    visitor.press("As guessed")
    assert set(visitor.link) == {"view", "dataset"}


def test_quick_clicks_all_count(visitor):
    visitor.open("view=data&dataset=wine")
    expect(visitor.page.locator(".checklist :checked")).to_have_count(13)
    names = visitor.page.locator(".feature-line span").all_inner_texts()[:3]
    visitor.page.eval_on_selector_all(
        ".checklist :checked", "boxes => boxes.slice(0, 3).map(box => box.click())"
    )
    visitor.settle()
    assert visitor.link["exclude"].split(",") == names


def test_a_wide_table_is_paged_and_searched(visitor, tmp_path):
    genes = [f"MT-{number}" if number % 100 == 0 else f"gene{number}" for number in range(20_000)]
    table = pd.DataFrame(np.random.default_rng(0).random((8, 20_000)).round(2), columns=genes)
    visitor.open("view=data")
    assert visitor.upload(saved(tmp_path, table)) == "ready"
    assert visitor.page.locator(".checklist input").count() < 100
    visitor.press("Sort by gene1")
    visitor.press("Previous columns")
    assert "Columns 19,951–20,000 of 20,000" in visitor.text(".pager")
    expect_cells(
        visitor, 1, [f"{value:.2f}" for value in table.sort_values("gene1", kind="stable").gene19950]
    )
    visitor.type("Find columns", "mt-*")
    visitor.press("Remove")
    assert "8 rows × 19,800 features" in visitor.text("#data-report")
    assert visitor.link["exclude"].startswith("@")


def test_a_guess_is_overridden_and_renamed_columns_strand_nobody(visitor, tmp_path):
    visitor.open("view=data")
    visitor.upload(saved(tmp_path, measurements().rename(columns={"mass": "Größe"}), sep=";", decimal=","))
    expect(visitor.page.get_by_label("Separator", exact=True)).to_contain_text("Semicolon")
    expect(visitor.page.get_by_label("Decimal mark", exact=True)).to_contain_text("Comma")
    visitor.open(f"view=data&dataset={visitor.link['dataset']}&exclude=width,Größe&color=Größe")

    assert visitor.select("Separator", "tab") == "error"
    expect(cells(visitor, 0).first).to_contain_text(";ash")
    assert visitor.press("Guess again") == "ready"
    expect_ticked(visitor, ["depth", "height"])

    assert visitor.select("Encoding", "cp1252") == "ready"
    assert "does not have: Größe" in visitor.text("#notice")
    expect_ticked(visitor, ["depth", "GrÃ¶ÃŸe", "height"])
    assert visitor.link["exclude"] == "width"
    assert visitor.press("Explore") == "ready"


def test_genes_in_rows_are_turned_and_joined_to_their_samples(visitor, tmp_path):
    samples = [f"s{number}" for number in range(8)]
    counts = pd.DataFrame(np.random.default_rng(0).integers(1, 900, (40, 8)), columns=samples)
    counts.insert(0, "gene", [f"G{number}" for number in range(40)])
    about = pd.DataFrame({"sample": [*samples[:0:-1], "s9"], "tissue": ["liver", "lung"] * 4})
    visitor.open("view=data")
    visitor.upload(saved(tmp_path, counts))

    with visitor.page.expect_file_chooser() as chooser:
        visitor.page.get_by_role("button", name="Add annotations").click()
    chooser.value.set_files(saved(tmp_path, about, "samples.csv"))
    assert visitor.settle() == "error"
    visitor.page.get_by_role("link", name="Open it in the Data view").click()
    visitor.settle()
    expect_cells(visitor, 0, ["G0", "G1"])
    visitor.page.get_by_label("Features in rows").click()
    assert visitor.settle() == "ready"
    assert "8 rows × 40 features" in visitor.text("#data-report")
    assert "no match in “samples.csv”: s0" in visitor.text("#data-report")
    visitor.type("Find columns", "tissue")
    expect_cells(visitor, 1, ["", "liver", "lung"])

    visitor.select("Role of tissue", "feature")
    assert visitor.press("Remove the annotations") == "ready"
    assert set(visitor.link) == {"view", "dataset", "transpose"}


def test_a_sample_sheet_comes_with_the_table_or_from_its_second_tab(visitor, tmp_path):
    samples = [f"s{number}" for number in range(8)]
    counts = pd.DataFrame(np.random.default_rng(0).integers(1, 900, (40, 8)), columns=samples)
    counts.insert(0, "gene", [f"G{number}" for number in range(40)])
    about = pd.DataFrame({"sample": samples, "tissue": ["liver", "lung"] * 4})
    visitor.open("view=data")
    visitor.upload([saved(tmp_path, about, "samples.csv"), saved(tmp_path, counts)])
    expect(visitor.page.locator(".joined")).to_contain_text("samples.csvJoined: every row has its match")
    assert "8 rows × 40 features" in visitor.text("#data-report")
    visitor.page.get_by_text("How the annotations are read").click()
    visitor.page.locator(".second-reading").get_by_label("Header").click()
    assert visitor.settle() == "ready"
    assert "no match in the table: sample" in visitor.text("#data-report")

    with pd.ExcelWriter(book := tmp_path / "book.xlsx") as writer:
        counts.set_index("gene").T.to_excel(writer, sheet_name="Counts")
        about.to_excel(writer, sheet_name="Samples", index=False)
    visitor.upload(book)
    assert visitor.select("Join another sheet of this workbook", "Samples") == "ready"
    expect(visitor.page.get_by_role("combobox", name="Label", exact=True)).to_contain_text("tissue")
    assert visitor.press("Remove the annotations") == "ready"
    assert set(visitor.link) == {"view", "dataset"}


def test_names_and_cells_stay_text(visitor, tmp_path):
    names = ["<i>a</i>", "%{x}", "$1, $2", '=A1."b"', "kind"]
    table = measurements().set_axis(names, axis=1).assign(kind=["<b>b</b>", "=1+1", "&amp;"] * 10)
    visitor.open("view=data")
    visitor.upload(saved(tmp_path, table[["kind", *names[:4]]]))
    expect_cells(visitor, 1, ["<b>b</b>", "=1+1", "&amp;"])
    expect(heads(visitor).locator("button")).to_have_text(["Row", "kind", *names[:4]])
    visitor.press(f"Sort by {names[3]}")
    expect_cells(visitor, 5, [f"{table[names[3]].min():.2f}"])
    visitor.select(f"Role of {names[2]}", "annotation")
    expect_ticked(visitor, [names[0], names[1], names[3]])


def test_rows_come_again_after_a_cut_network(visitor):
    visitor.open("view=data&dataset=digits")
    expect_cells(visitor, 1, ["0"])
    cells(visitor, 1).first.hover()
    visitor.rest()
    visitor.page.route("**/*", lambda route: route.abort())
    visitor.page.mouse.wheel(0, 10**7)
    expect(visitor.page.locator("#status")).to_contain_text("keeps trying")
    visitor.page.unroute_all()
    expect_cells(visitor, 0, ["1", "2"])


def test_the_keyboard_gets_through_the_table_to_the_features(visitor):
    visitor.open("view=data")
    expect_cells(visitor, 1, ["5.1"])
    visitor.page.get_by_label("Features in rows").focus()
    for _ in range(30):
        visitor.page.keyboard.press("Tab")
        if visitor.page.locator(".checklist :focus").count():
            break
    for key in ("Space", "ArrowDown", "Space"):
        visitor.page.keyboard.press(key)
    expect_ticked(visitor, ["petal length (cm)", "petal width (cm)"])
    visitor.settle()
    assert visitor.text("#data-report").startswith("150 rows × 2 features")
    visitor.page.keyboard.press("Tab")
    expect(visitor.page.get_by_role("combobox", name="Label", exact=True)).to_be_focused()


def test_types_are_set_in_a_head_or_for_all_that_are_found(visitor, tmp_path):
    table = measurements().assign(q1=["b", "a", "c"] * 10, q2=["a", "c"] * 15, plot=np.arange(30) % 17)
    visitor.open("view=data")
    visitor.upload(saved(tmp_path, table[["plot", "width", "depth", "q1", "q2"]]))
    visitor.select("Type of plot", "category")
    visitor.type("Find columns", "q")
    visitor.page.get_by_text("Set the type of 2 columns").click()
    visitor.press("Ordered")
    visitor.press("Move “c” up")
    assert visitor.link["types"] == "plot:category;q1,q2:a<c<b"
    expect_ticked(visitor, ["q1", "q2"])
    assert "30 rows × 4 features" in visitor.text("#data-report")
