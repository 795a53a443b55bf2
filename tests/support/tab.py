"""A browser tab, as the server hears it."""

import json
import secrets
from functools import cached_property
from urllib.parse import parse_qsl

import requests

from support.chores import eventually

TABLE = "name,Zinc,Iron,Lead\n" + "".join(f"n{i},{i % 7}.5,{i * i},{i % 3}.1\n" for i in range(30))


def callback_request(callbacks, stores):
    """What Dash's renderer would send. `callbacks` are the app's `_dash-dependencies`."""
    [output] = [
        each["output"]
        for each in callbacks
        if not each["clientside_function"] and [input_["id"] for input_ in each["inputs"]] == list(stores)
    ]
    outputs = [
        dict(zip(("id", "property"), each.split("."), strict=True)) for each in output.strip(".").split("...")
    ]
    return {
        "output": output,
        "outputs": outputs if output.startswith("..") else outputs[0],
        "inputs": [{"id": id_, "property": "data", "value": data} for id_, data in stores.items()],
        "changedPropIds": [f"{id_}.data" for id_ in stores],
    }


def _outputs(response):
    response.raise_for_status()
    return response.json()["response"]


def changes_after(deed):
    return _outputs(deed)["share-done"]["data"]["changes"]


class Tab:
    def __init__(self, url, query=""):
        self.url, self.tab_id, self.ticket, self.session = url, secrets.token_hex(4), 0, requests.Session()
        self.session.trust_env = False
        self.arrival = self.get(f"?{query}")

    @cached_property
    def callbacks(self):
        return self.get("_dash-dependencies").json()

    def get(self, path, **options):
        return self.session.get(f"{self.url}/{path}", timeout=90, **options)

    def request(self, link, **more):
        return {"search": f"?{link}", "tab_id": self.tab_id, "ticket": self.ticket, **more}

    def post(self, path, link="", headers=None, **more):
        asked = self.request(link, **more)
        return self.session.post(f"{self.url}/{path}", json=asked, headers=headers, timeout=90)

    def call(self, stores, headers=None):
        """Calls the server's callback whose inputs are these stores, with these data."""
        body = callback_request(self.callbacks, stores)
        return self.session.post(f"{self.url}/_dash-update-component", json=body, headers=headers, timeout=90)

    def ask(self, link, **more):
        """One round of a view's callbacks: the reply, its `outputs`, and any `link` that it led to."""
        request, view = self.request(link, **more), dict(parse_qsl(link)).get("view", "explore")
        outputs = _outputs(self.call({f"{view}-request": request}))
        if "explore-picture" in outputs:
            picture = outputs.pop("explore-picture")["data"]
            outputs |= _outputs(self.call({"explore-drawn": picture}))
        reply = outputs.pop("reply")["data"]
        if (redirect := reply["redirect"]) is None:
            return reply | {"outputs": outputs}
        return {"link": redirect} | self.ask(redirect.removeprefix("?"), **more) | {"notes": reply["notes"]}

    def show(self, link, **more):
        """The final status, and all that the page then holds, as text."""
        reply = self.settle(link, **more)
        return reply["status"], json.dumps([reply["message"], reply["outputs"]], ensure_ascii=False)

    def settle(self, link, **more):
        self.ticket += 1
        return eventually(lambda: (reply := self.ask(link, **more))["status"] != "running" and reply, 120)

    def command(self, name, link, detail=None):
        asked = self.request(link, name=name, detail=detail)
        return _outputs(self.call({"command": asked}))["command-result"]["data"]

    def rows(self, grid, link, start=0, stop=100, sort=()):
        """What one of the Data view's grids asks as it scrolls."""
        [output] = [each["output"] for each in self.callbacks if "getRowsResponse" in each["output"]]
        id_, asked = {"grid": grid, "link": link}, {"startRow": start, "endRow": stop, "sortModel": sort}
        body = {
            "output": output,
            "outputs": {"id": id_, "property": "getRowsResponse"},
            "inputs": [{"id": id_, "property": "getRowsRequest", "value": asked}],
            "state": [{"id": id_, "property": "id", "value": id_}],
        }
        return self.session.post(f"{self.url}/_dash-update-component", json=body, timeout=90)

    def send(self, contents=TABLE, name="mine.csv"):
        body = contents.encode() if isinstance(contents, str) else contents
        facts = {"name": name, "size": len(body)}
        return self.session.post(f"{self.url}/api/uploads", body, params=facts, timeout=90).json()

    def open_file(self, contents=TABLE, name="mine.csv"):
        upload = self.send(contents, name)["id"]
        assert self.show(f"dataset={upload}", trial=True)[0] == "ready"
        return upload

    def menu(self, deed=None, link="", upload="", headers=None, **more):
        """Opens the Share menu, or presses the button of a deed in it."""
        asked = self.request(link, deed=deed, uploads=upload, **more)
        return self.call({"share-deed" if deed else "share-look": asked}, headers)
