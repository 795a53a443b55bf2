"""axe-core finds nothing serious in any view, in either theme."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from support.marks import thorough_except
from support.visitor import SETTLED

SCREENS = {
    "point": ("point=7&quality.shepard=true", ".menu.display"),
    "selection": ("dataset=wine&selected=1-40&group.first=1-20&omit=100", ".menu.export"),
    "tables": ("dataset=wine&method=fa&rotation=oblimin&show=tables", ".menu.share"),
    "player": ("method=tsne", ".menu.more-datasets"),
    "groups": ("explain=groups&clusters=auto&show=heatmap&rows.open=true", ".menu.more-methods"),
    "outliers": ("dataset=wine&explain=outliers&rows.open=true", "#toolbar .select"),
    "refusal": ("components=99", None),
    "compare": ("view=compare", None),
    "structure": ("view=compare&compare.show=check", None),
    "grid": ("view=grid&preset=kpca-rbf", None),
    "data": ("view=data", None),
    "lessons": ("view=learn", None),
    "lesson": ("view=learn&lesson=pca-steps&step=2", None),
}
RUN = """async (options) => {
  for (const each of document.getAnimations()) if (each instanceof CSSTransition) each.finish();
  const { violations } = await axe.run({ resultTypes: ["violations"], ...options });
  return violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`));
}"""


def faults(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = page.evaluate(RUN, {})
    # A theme changes only colours. A click on its button would close the open menu.
    switch = "eigenlens.actions.theme()"
    before = page.get_attribute("html", "data-theme")
    page.evaluate(switch)
    assert page.get_attribute("html", "data-theme") != before
    page.wait_for_selector(SETTLED, state="attached")  # slow work dims the page
    found += page.evaluate(RUN, {"runOnly": ["color-contrast", "link-in-text-block"]})
    page.evaluate(switch)
    return found


@pytest.mark.parametrize("screen", thorough_except(SCREENS, "point", "groups", "tables"))
def test_nothing_serious_is_found(visitor, screen):
    link, menu = SCREENS[screen]
    assert visitor.open(link) == ("error" if screen == "refusal" else "ready")
    if menu:
        visitor.page.locator(f"{menu} :is(summary, [role=combobox])").first.click()
        visitor.page.locator(
            f"{menu} :is(.popover, [role=dialog]) :is(a, button, input):visible"
        ).first.wait_for()
    found = faults(visitor.page)
    visitor.page.keyboard.press("Escape")
    assert not found, "\n".join(found)


def test_a_nameless_button_would_be_found(visitor):
    visitor.open()
    button = visitor.page.evaluate_handle("document.body.appendChild(document.createElement('button'))")
    found = faults(visitor.page)
    button.evaluate("button => button.remove()")
    assert any(fault.startswith("button-name") for fault in found)
