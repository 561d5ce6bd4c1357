"""A headless browser, if this machine has one: Chromium, or Firefox when KGCRAWL_TEST_BROWSER says so."""

import os
import shutil
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from tests.parse.processes import eventually

SCREENS = {"desktop": (1280, 900), "phone": (360, 700)}
_FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"


class Tab:
    """The browser's one tab, worked as a user would."""

    def __init__(self, driver):
        self.driver = driver
        self.is_firefox = driver.name == "firefox"
        self._errors = []
        if self.is_firefox:
            driver.script.add_javascript_error_handler(self._errors.append)

    def reset(self, width, height):
        self.width, self.height = width, height
        self.driver.delete_all_cookies()
        self.driver.get("about:blank")
        if self.is_firefox:
            viewport = {"width": width, "height": height}
            self.driver.browsing_context.set_viewport(context=self.driver.current_window_handle, viewport=viewport)
        else:
            metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.errors()

    def errors(self):
        """What has gone wrong in scripts since the last call. Chromium also tells of what its policy has blocked."""
        if not self.is_firefox:
            return [entry["message"] for entry in self.driver.get_log("browser") if entry["source"] != "network"]
        errors, self._errors[:] = list(self._errors), []
        return errors

    def open(self, server, path="/", **parameters):
        self.driver.get(server.origin + path + (f"?{urlencode(parameters)}" if parameters else ""))
        self.settle()

    def settle(self):
        eventually(
            lambda: self.run("return document.readyState == 'complete' && !document.querySelector('[data-pending]')")
        )

    @contextmanager
    def leaving(self):
        """What is done inside leads to another page."""
        self.run("window.isOld = true")
        yield
        eventually(lambda: self.run("return !window.isOld"))
        self.settle()

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector):
        return eventually(lambda: self.driver.find_elements(By.CSS_SELECTOR, selector))[0]

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent.trim())", selector)

    def link(self, text, within="body"):
        return self.find(within).find_element(By.PARTIAL_LINK_TEXT, text)

    def follow(self, text, within="body"):
        with self.leaving():
            self.link(text, within).send_keys(Keys.ENTER)

    def click(self, selector):
        with self.leaving():
            self.find(selector).click()

    def enter(self, selector, text):
        field = self.find(selector)
        field.clear()
        with self.leaving():
            field.send_keys(text, Keys.ENTER)

    def type_over(self, selector, text):
        field = self.find(selector)
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(text)

    def press(self, key):
        ActionChains(self.driver).send_keys(key).perform()

    def box(self, selector):
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector)

    def is_in_view(self, selector):
        box = self.box(selector)
        return box["top"] >= 0 and box["bottom"] <= self.height


@contextmanager
def browser_tab():
    with _firefox() if os.environ.get("KGCRAWL_TEST_BROWSER") == "firefox" else _chromium() as driver:
        yield Tab(driver)


def _chromium():
    binary, driver = _found("chromium", "chromium-browser", "google-chrome"), _found("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver on PATH (Debian: chromium, chromium-driver)")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    flags = [*_FLAGS.split(), "disable-sync", "disable-dev-shm-usage", "window-size=1280,1040", "accept-lang=en"]
    flags.append("host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")
    for flag in flags:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _firefox():
    binary, driver = _found("firefox-esr", "firefox"), _found("geckodriver")
    assert binary and driver, "needs firefox and geckodriver on PATH"
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(binary)
    options.enable_bidi = True
    options.add_argument("--headless")
    options.set_preference("intl.accept_languages", "en")
    options.set_preference("network.dns.disabled", True)  # so that it reaches nothing but loopback
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def _found(*programs):
    return next(filter(None, map(shutil.which, programs)), None)
