"""One person at the dashboard, with a browser profile of their own."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np

THROWN = re.compile(r"(Type|Reference|Syntax|Range)Error|Error: Minified React")
SETTLED = "#status:is([data-status=ready], [data-status=error])"


class Visitor:
    def __init__(self, browser, url, **profile):
        self.url, self.faults = url, []
        usual = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce"}
        self.page = browser.new_context(**usual | profile).new_page()
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        # Dash catches what its components and callbacks throw, and only logs it.
        self.page.on("console", lambda line: THROWN.match(line.text) and self.faults.append(line.text))
        self.page.on("response", lambda reply: reply.status >= 500 and self.faults.append(reply.url))
        self.page.on("request", self._note_other_hosts)

    def _note_other_hosts(self, request):
        if request.url.startswith("http") and not request.url.startswith(self.url):
            self.faults.append(f"called {request.url}")

    def open(self, query=""):
        """Follows a link within the loaded page where it can: loading Plotly takes a second."""
        if self.page.url.startswith(self.url):
            self.follow(query)
        else:
            self.page.goto(f"{self.url}/?{query}")
        return self.settle()

    def follow(self, query):
        """As if it were pasted into the address bar. It does not wait."""
        self.page.evaluate("link => eigenlens.url.open(link, { typed: undefined })", f"?{query}")

    def settle(self):
        self.page.wait_for_selector(SETTLED, state="attached")
        # A slider's next step may have begun since.
        status = "settled => document.querySelector(settled)?.dataset.status"
        return self.page.wait_for_function(status, arg=SETTLED, polling=20).json_value()

    def rest(self):
        """Until the scores are in too, and the page asks for nothing more."""
        self.page.wait_for_function("() => eigenlens.session.atRest()", polling=20)

    def choose(self, name):
        radio = self.page.get_by_role("radio", name=name, exact=True)
        in_menu = self.page.locator(".more-methods").get_by_text(name, exact=True)
        if in_menu.count() and not radio.count():
            self.page.locator(".more-methods summary").click()
            in_menu.click()
        else:
            radio.check()
        return self.settle()

    def select(self, label, value):
        """`value` is the option's, or else its words."""
        menu = self.page.get_by_role("combobox", name=label, exact=True)
        if menu.evaluate("menu => menu.tagName") == "SELECT":
            menu.select_option(value)
            return self.settle()
        menu.click()
        options = self.page.get_by_role("listbox").get_by_role("option")
        by_value = options.filter(
            has=self.page.locator(f"input[value={json.dumps(value, ensure_ascii=False)}]")
        )
        by_value.or_(options.filter(has=self.page.get_by_text(value, exact=True))).first.click()
        if menu.is_visible() and menu.get_attribute("aria-expanded") == "true":  # it was chosen already
            self.page.keyboard.press("Escape")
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
        self.page.locator("#file-chooser").set_input_files(path)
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
