"""A browser tab, as the server hears it."""

import json
import secrets

import requests

from support.chores import eventually

TABLE = "name,Zinc,Iron,Lead\n" + "".join(f"n{i},{i % 7}.5,{i * i},{i % 3}.1\n" for i in range(30))


class Tab:
    def __init__(self, url, query=""):
        self.url, self.tab_id, self.ticket, self.session = url, secrets.token_hex(4), 0, requests.Session()
        self.session.trust_env = False
        self.arrival = self.get(f"?{query}")

    def get(self, path, **options):
        return self.session.get(f"{self.url}/{path}", timeout=90, **options)

    def post(self, path, link="", headers=None, **more):
        asked = {"link": f"?{link}", "viewer": self.tab_id, "ticket": self.ticket, **more}
        return self.session.post(f"{self.url}/{path}", json=asked, headers=headers, timeout=90)

    def ask(self, link, on_trial=False):
        return self.post("api/scene", link, held={}, onTrial=on_trial).json()

    def show(self, link, on_trial=False):
        """The final status, and all that the page then holds, as text."""
        self.ticket += 1
        reply = eventually(lambda: (reply := self.ask(link, on_trial))["status"] != "running" and reply, 120)
        return reply["status"], json.dumps(reply["panes"], ensure_ascii=False)

    def send(self, contents=TABLE, name="mine.csv"):
        body = contents.encode() if isinstance(contents, str) else contents
        facts = {"name": name, "size": len(body)}
        return self.session.post(f"{self.url}/api/uploads", body, params=facts, timeout=90).json()

    def open_file(self, contents=TABLE, name="mine.csv"):
        upload = self.send(contents, name)["id"]
        assert self.show(f"dataset={upload}", on_trial=True)[0] == "ready"
        return upload

    def menu(self, deed="look", link="", upload="", **more):
        return self.post(f"api/sharing/{deed}", link, uploads=upload, **more)
