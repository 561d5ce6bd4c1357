"""Run `kgcrawl serve` as a user does, and talk to it."""

import signal
import subprocess
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import psutil
import requests
from selectolax.lexbor import LexborHTMLParser

from tests.parse.processes import workers_of
from tests.support.command import command_line

RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
COUNT_PAGES = "SELECT (COUNT(*) AS ?n) { ?page a kg:Page }"


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen
    origin: str
    session: requests.Session = field(default_factory=requests.Session)

    @property
    def endpoint(self):
        return f"{self.origin}/sparql"

    def get(self, path, headers=None, timeout=120, **parameters):
        self.session.cookies.clear()
        return self.session.get(
            self.origin + path, params=parameters, headers=headers, timeout=timeout, allow_redirects=False
        )

    def ask(self, query, headers=None, **options):
        return self.get("/sparql", headers, query=query, **options)

    def column(self, query):
        answer = self.ask(query)
        assert answer.status_code == 200, answer.text
        result = answer.json()
        return [row[result["head"]["vars"][0]]["value"] for row in result["results"]["bindings"]]

    def html(self, path, status=200, **parameters):
        while (answer := self.get(path, **parameters)).status_code == 202:
            pass
        assert answer.status_code == status, answer.text
        return LexborHTMLParser(answer.text)

    def texts(self, path, selector, **parameters):
        return [node.text().strip() for node in self.html(path, **parameters).css(selector)]

    def workers(self):
        return workers_of(psutil.Process(self.process.pid))

    def long_queries(self):
        """The workers that have been given a lower priority."""
        found = []
        for worker in self.workers():
            with suppress(psutil.NoSuchProcess):
                if worker.nice() > psutil.Process().nice() and worker.status() != psutil.STATUS_ZOMBIE:
                    found.append(worker)
        return found


@contextmanager
def serving(folder, *options):
    command = command_line("serve", folder, "--port", 0, *options)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            address = process.stdout.readline().strip()
            assert address, process.stderr.read()
            yield Server(process, address.rstrip("/"))
        finally:
            process.send_signal(signal.SIGTERM)
            complaints = process.communicate(timeout=60)[1]
        assert "Traceback" not in complaints, complaints
