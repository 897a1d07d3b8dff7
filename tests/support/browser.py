"""Uses the dashboard in headless Chromium, through a proxy that serves it under a prefix.

usage: browser.py SITE SUBJECT FUNCTION
Downloads land in ./saved.
"""
import http.client
import http.server
import os
import shutil
import sys
import threading
import urllib.parse

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import url_changes
from selenium.webdriver.support.ui import WebDriverWait

PREFIX = "/ci/perf"
PATIENCE = 120
SAVED = os.path.abspath("saved")
site, subject, function = sys.argv[1:]


class Proxy(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if not self.path.startswith(PREFIX + "/"):
            self.send_error(404)
            return
        upstream = http.client.HTTPConnection(urllib.parse.urlsplit(site).netloc)
        upstream.request("GET", self.path[len(PREFIX):])
        reply = upstream.getresponse()
        self.send_response_only(reply.status)
        for header in reply.getheaders():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(reply.read())


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update",
                 "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
                 "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                 "--window-size=1200,900", "--user-data-dir=" + os.path.abspath("profile")):
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": SAVED})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def find(selector):
    return browser.find_element(By.CSS_SELECTOR, selector)


def link(text):
    return browser.find_element(By.PARTIAL_LINK_TEXT, text)


def check_page(expected):
    assert expected in find("main").text, (expected, find("main").text)
    assert not browser.find_elements(By.CSS_SELECTOR, "script, marquee")
    assert find("nav").value_of_css_property("display") == "flex", "no style sheet"
    # A missing asset and a breach of the content policy are both logged.
    messages = browser.get_log("browser")
    assert not messages, messages
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            dict(width=360, height=700, deviceScaleFactor=1, mobile=False))
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360, \
        browser.current_url + " is too wide for a phone"
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def leave_by(action, expected):
    here = browser.current_url
    action()
    WebDriverWait(browser, PATIENCE).until(url_changes(here))
    check_page(expected)


def download(label, name):
    path = os.path.join(SAVED, name)
    link(label).click()
    WebDriverWait(browser, PATIENCE).until(
        lambda _: os.path.exists(path) and os.path.getsize(path) > 0)


def tour(home):
    browser.get(home)
    check_page(subject)
    leave_by(find(".effect").click, function + " is 30% slower")
    assert browser.find_elements(By.CSS_SELECTOR, ".runs .dot")
    assert browser.find_elements(By.CSS_SELECTOR, ".path .step")
    download("Download the manifest", "manifest.json")
    download("Download the report", "report.html")
    leave_by(link("Compare the two commits").click, "+30%")
    leave_by(link(function).click, "Self cost")
    leave_by(find(".chart a:has(.mark) .column").click, "Reproduce")
    leave_by(link("The hunt").click, "What the ends of the range showed")
    leave_by(link("toy").click, "Latest hunts")
    leave_by(find("td a[href*=history]").click, "Hottest functions")
    leave_by(lambda: find("[name=q]").send_keys("slow\n"), subject)
    leave_by(find("main .id").click, "Measured in toy")
    leave_by(find("nav [href$=findings]").click, function)
    find("[name=triage]").send_keys("fixed")
    leave_by(find("main button").click, "No finding matches")


proxy = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy)
threading.Thread(target=proxy.serve_forever, daemon=True).start()
with start_browser() as browser:
    tour(f"http://127.0.0.1:{proxy.server_port}{PREFIX}/")
