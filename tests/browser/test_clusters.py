"""Finding, renaming and merging clusters on the page."""


def test_clusters_are_found_named_merged_and_removed(visitor):
    visitor.open("dataset=wine&explain=groups")
    visitor.press("Find clusters")
    visitor.page.get_by_text("All 3 clusters are stable").wait_for()
    visitor.page.get_by_text("Rename and merge").click()
    visitor.type("Name of cluster 1", " Barolo ")
    assert visitor.page.get_by_role("textbox", name="Name of cluster 1").input_value() == "Barolo"
    visitor.select("Merge cluster 3 with another", "+1")
    legend = visitor.page.locator("#legend .entry")
    assert legend.count() == 2 and legend.first.get_attribute("title") == "Barolo · 120"
    visitor.type("Number of clusters", 4)
    assert "kept their names" in visitor.text("#notice") and "Barolo" in visitor.text("#legend")
    visitor.press("Compare")
    visitor.page.locator("#compare-legend").get_by_text("4 ·").wait_for()
    visitor.page.go_back()
    visitor.press("Dendrogram")
    assert visitor.plot("graph.layout.yaxis.title.text") == "Ward’s distance"
    visitor.press("Remove the clusters")
    assert not any("cluster" in key + value for key, value in visitor.link.items())
