"""Watch the processes that a test has started."""

import time
from contextlib import suppress

import psutil


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def workers_of(parent, program="loky.backend.popen_loky_posix"):
    found = []
    for child in parent.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if program in child.cmdline():
                found.append(child)
    return found
