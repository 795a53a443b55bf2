"""One person at the dashboard, with a browser profile of their own."""

from urllib.parse import parse_qsl, urlsplit

import numpy as np

SETTLED = "#status:is([data-status=ready], [data-status=error])"


class Visitor:
    def __init__(self, browser, url, **profile):
        self.url, self.faults = url, []
        self.page = browser.new_context(**{"viewport": {"width": 1366, "height": 768}, **profile}).new_page()
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("response", lambda reply: reply.status >= 500 and self.faults.append(reply.url))
        self.page.on("request", self._note_other_hosts)

    def _note_other_hosts(self, request):
        if request.url.startswith("http") and not request.url.startswith(self.url):
            self.faults.append(f"called {request.url}")

    def open(self, query=""):
        """Follows a link within the loaded page where it can: loading Plotly takes a second."""
        if self.page.url.startswith(self.url):
            self.page.evaluate("link => eigenlens.visit(link)", f"?{query}")
        else:
            self.page.goto(f"{self.url}/?{query}")
        return self.settle()

    def settle(self):
        return self.page.wait_for_selector(SETTLED, state="attached").get_attribute("data-status")

    def choose(self, name):
        self.page.get_by_role("radio", name=name, exact=True).check()
        return self.settle()

    def select(self, label, value):
        self.page.get_by_role("combobox", name=label, exact=True).select_option(value)
        return self.settle()

    def type(self, label, value):
        box = self.page.get_by_role("textbox", name=label, exact=True)
        box.fill(str(value))
        box.press("Enter")
        return self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        return self.settle()

    def upload(self, path):
        self.page.locator("input[data-upload=dataset]").first.set_input_files(path)
        return self.settle()

    @property
    def link(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).query, keep_blank_values=True))

    def text(self, selector):
        return self.page.inner_text(selector)

    def plot(self, expression, graph="projection"):
        """Evaluates JavaScript in which `graph` is the Plotly element."""
        return self.page.eval_on_selector(f"#{graph} .js-plotly-plot", f"graph => {expression}")

    def points(self, graph="projection"):
        """The drawn markers, trace after trace, each trace in the order of the table's rows."""
        traces = self.plot(
            """graph._fullData.filter(trace => trace.mode === "markers").map(trace =>
                 [trace.customdata, trace.x, trace.y, trace.z].filter(Boolean).map(each => [...each]))""",
            graph,
        )
        columns = [np.array(trace, float) for trace in traces]
        return (
            np.vstack([each[1:, np.argsort(each[0])].T for each in columns]) if columns else np.empty((0, 2))
        )

    def place(self, x, y, graph="projection"):
        """Where a point of the plane is on the screen."""
        return self.plot(
            f"""(({{xaxis, yaxis}}, box) => [box.left + xaxis._offset + xaxis.d2p({x}),
                 box.top + yaxis._offset + yaxis.d2p({y})]
                )(graph._fullLayout, graph.getBoundingClientRect())""",
            graph,
        )

    def hover(self, x, y):
        left, top = self.place(x, y)
        self.page.mouse.move(left + 1, top)
        self.page.mouse.move(left, top)
        return self.page.wait_for_selector("#card h3").evaluate("title => title.parentElement.innerText")
