"""Clients for the dashboard's tests.

visit.py crawl SITE          follows every link, and prints each page's address and text
visit.py words               prints the words of the page on standard input
visit.py link TEXT           prints the address of its first link that has those words
visit.py crowd SITE STOP     50 clients ask for pages until the file STOP exists
"""
import html.parser
import http.client
import json
import os
import sys
import time
import urllib.parse
from concurrent.futures import ThreadPoolExecutor

# The tests' hostile text would make one of these, were it ever taken for markup.
FORBIDDEN_TAGS = {"script", "iframe", "marquee", "style", "object", "base"}


class Page(html.parser.HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.links, self.assets, self.text = [], [], []
        self.labels, self.in_link = [], False
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        assert tag not in FORBIDDEN_TAGS, tag
        for name, value in attrs:
            assert not name.startswith("on") and name != "style", (tag, name)
            if name in ("href", "src", "action"):
                (self.links if tag == "a" else self.assets).append(value)
        if tag == "a":
            self.labels.append("")
            self.in_link = True

    def handle_endtag(self, tag):
        self.in_link &= tag != "a"

    def handle_data(self, data):
        self.text.append(data)
        if self.in_link:
            self.labels[-1] += data


class Client:
    def __init__(self, site):
        self.host = urllib.parse.urlsplit(site).netloc
        self.connection = http.client.HTTPConnection(self.host, timeout=120)

    def get(self, url):
        self.connection.request("GET", url.split(self.host, 1)[1])
        reply = self.connection.getresponse()
        body = reply.read()
        assert reply.status == 200, (url, reply.status, body)
        return reply.headers.get_content_type(), body


def crawl(site):
    client, waiting, seen = Client(site), [site], {site}
    while waiting:
        url = waiting.pop()
        kind, body = client.get(url)
        if kind == "application/json":
            assert json.loads(body)["version"] == 1, url
        if kind != "text/html":
            yield url, ""
            continue
        page = Page(body.decode())
        yield url, " ".join("".join(page.text).split())
        for link in page.links + page.assets:
            if link.startswith("https://example.org/") and link not in page.assets:
                continue
            target = urllib.parse.urljoin(url, link)
            assert not link.startswith("/") and target.startswith(site), (url, link)
            if target not in seen:
                seen.add(target)
                waiting.append(target)


def crowd(site, stop):
    urls = [url for url, _ in crawl(site)]

    def ask(number):
        client, asked = Client(site), 0
        while asked < 3 or not os.path.exists(stop):
            client.get(urls[(number + asked) % len(urls)])
            asked += 1
            if asked == 1:
                os.write(1, b"answered\n")
            time.sleep(0.1)

    with ThreadPoolExecutor(50) as pool:
        list(pool.map(ask, range(50)))


if __name__ == "__main__":
    if sys.argv[1] == "crawl":
        for address, text in crawl(sys.argv[2]):
            sys.stdout.buffer.write(f"{address} {text}\n".encode())
    elif sys.argv[1] == "words":
        words = " ".join(Page(sys.stdin.buffer.read().decode()).text).split()
        sys.stdout.buffer.write(" ".join(words).encode() + b"\n")
    elif sys.argv[1] == "link":
        shown = Page(sys.stdin.buffer.read().decode())
        print(next(url for url, label in zip(shown.links, shown.labels) if sys.argv[2] in label))
    else:
        crowd(*sys.argv[2:])
