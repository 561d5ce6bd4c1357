"""Debian's Virtuoso 7 on loopback, with the limits that its package sets."""

import shutil
import socket
import subprocess
import time
from configparser import ConfigParser
from contextlib import contextmanager

import pytest
import requests

USER = PASSWORD = "dba"  # of a new database
needs_virtuoso = pytest.mark.skipif(not shutil.which("virtuoso-t"), reason="needs Debian's virtuoso-opensource-7-bin")

_SETTINGS = """
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
CaseMode = 2
MaxMemPoolSize = 200000000
MaxQueryMem = 2G
VectorSize = 1000
ThreadsPerQuery = 4
NumberOfBuffers = 10000
MaxDirtyBuffers = 6000
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 10
MaxKeepAlives = 10
KeepAliveTimeout = 10
HTTPThreadSize = 280000
Charset = UTF-8
EnabledGzipContent = 1
[SPARQL]
ResultSetMaxRows = 10000
MaxQueryCostEstimationTime = 400
MaxQueryExecutionTime = 60
"""


@contextmanager
def virtuoso(folder):
    """Its address. /sparql answers anyone's queries, and /sparql-auth takes updates after a Digest login."""
    with socket.create_server(("127.0.0.1", 0)) as sql, socket.create_server(("127.0.0.1", 0)) as http:
        sql_port, http_port = sql.getsockname()[1], http.getsockname()[1]
    (folder / "virtuoso.ini").write_text(_SETTINGS.format(sql_port=sql_port, http_port=http_port))
    with subprocess.Popen(["virtuoso-t", "+foreground"], cwd=folder, stderr=subprocess.DEVNULL) as server:
        try:
            url = f"http://127.0.0.1:{http_port}"
            while not _answers(url):
                assert server.poll() is None, f"Virtuoso did not start; see {folder}"
                time.sleep(0.1)
            yield url
        finally:
            server.kill()


def limit_transactions(folder, most_bytes):
    """Lower the running server's TransactionAfterImageLimit."""
    settings = ConfigParser()
    settings.read(folder / "virtuoso.ini")
    command = f"exec=select __dbf_set('txn_after_image_limit', {most_bytes});"
    subprocess.run(["isql-vt", settings["Parameters"]["ServerPort"], USER, PASSWORD, command], check=True)


def _answers(url):
    try:
        return requests.get(f"{url}/sparql", {"query": "ASK {}"}).ok
    except requests.ConnectionError:
        return False
