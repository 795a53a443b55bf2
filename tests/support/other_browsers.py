"""Firefox and WebKit, driven by Selenium, and all that their tests know of the page's markup."""

import io
import os
import subprocess
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from support.serving import program

WIDTH, HEIGHT = 1366, 860
READY = "//*[@id='status'][@data-status='ready']"
FILE_CHOOSER = "//*[@id='file-chooser']"
CONTROL = "//*[self::a or self::button or self::label][.//text()='{0}' or @aria-label='{0}']"
SLIDER = "//*[text()='{}']/following::*[@role='slider']"
PLOT = "//*[@id='{}']//*[contains(@class, 'js-plotly-plot')]"
DRAWN_X = "element._fullData.filter(trace => trace.mode === 'markers').flatMap(trace => [...trace.x])"
BOX = "element.getBoundingClientRect().toJSON()"
FIRST_IN_SIGHT = """
    const found = document.evaluate(arguments[0], document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const all = Array.from({length: found.snapshotLength}, (_, at) => found.snapshotItem(at));
    const element = all.find(each => each.getBoundingClientRect().width);"""
NOTE_FAULTS = """window.faults = [];
    addEventListener("error", event => faults.push(event.message));
    addEventListener("unhandledrejection", event => faults.push(String(event.reason)));
    addEventListener("securitypolicyviolation", event => faults.push(event.blockedURI));"""
COLOURS = {"blue": (0, 114, 178), "orange": (230, 159, 0), "green": (0, 158, 115)}


class Window:
    def __init__(self, driver, url):
        self.driver = driver
        driver.set_window_rect(0, 0, WIDTH, HEIGHT)
        driver.get(url)
        driver.execute_script(NOTE_FAULTS)

    @property
    def faults(self):
        return self.driver.execute_script("return faults")

    @property
    def link(self):
        return dict(parse_qsl(urlsplit(self.driver.current_url).query))

    def until(self, condition):
        """Waits for the condition to hold while the page is at rest."""
        wait = WebDriverWait(self.driver, 60, 0.1)
        return wait.until(lambda driver: driver.find_elements(By.XPATH, READY) and condition())

    def read(self, path, expression):
        """Evaluates JavaScript in which `element` is the first at this XPath that is in sight."""
        script = f"{FIRST_IN_SIGHT} return element && [{expression}]"
        return self.until(lambda: self.driver.execute_script(script, path))[0]

    def wait_for_text(self, words):
        self.until(lambda: words in self.driver.execute_script("return document.body.innerText"))

    def press(self, name):
        self.drag([self._middle(CONTROL.format(name))])

    def slide(self, label, offsets):
        x, y = self._middle(SLIDER.format(label))
        self.drag([(x + offset, y) for offset in (0, *offsets)])

    def drag(self, pixels):
        actions = ActionBuilder(self.driver, duration=20)
        actions.pointer_action.move_to_location(*pixels[0]).pointer_down()
        for each in pixels[1:]:
            actions.pointer_action.move_to_location(*each)
        actions.pointer_action.pointer_up()
        actions.perform()

    def upload(self, path):
        self.driver.find_element(By.XPATH, FILE_CHOOSER).send_keys(str(path))

    def drawn_x(self, graph="projection"):
        return np.array(self.read(PLOT.format(graph), DRAWN_X))

    def groups(self, graph="projection"):
        """Waits for three groups to be painted, and gives the pixels of each colour on the screen."""

        def painted():
            box = self.read(PLOT.format(graph), BOX)
            left, top, width, height = (int(box[key]) for key in ("x", "y", "width", "height"))
            screen = Image.open(io.BytesIO(self.driver.get_screenshot_as_png())).convert("RGB")
            plot = np.array(screen.crop((left, top, left + width, top + height)), int)
            near = {name: np.abs(plot - colour).max(axis=2) < 45 for name, colour in COLOURS.items()}
            pixels = {name: np.argwhere(each.T) + np.array([left, top]) for name, each in near.items()}
            return min(map(len, pixels.values())) > 100 and pixels

        return self.until(painted)

    def _middle(self, path):
        box = self.read(path, BOX)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@contextmanager
def firefox(screen):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.set_preference("network.dns.disabled", True)  # so that it calls none of its makers' services
    options.set_preference("webgl.force-enabled", True)  # in software, where there is no graphics card
    # Given the driver's path, Selenium neither downloads nor reports anything.
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"), env=screen)) as driver:
        yield driver


@contextmanager
def webkit(screen):
    service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=screen)
    with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
        yield driver


@contextmanager
def virtual_screen(home):
    """Yields the environment for a program that is to open its windows there."""
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            display = f":{screen.stdout.readline().strip()}"
            yield {"PATH": os.environ["PATH"], "HOME": str(home), "DISPLAY": display}
        finally:
            screen.terminate()
