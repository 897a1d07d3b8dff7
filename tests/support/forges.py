"""Stand-ins for GitHub and GitLab on loopback. Lists have two items a page.

They follow GitHub's OpenAPI description and manual, and GitLab's source (lib/api, its throttles and
its service that sets statuses). Nothing here has been compared with the running services.
"""

import dataclasses
import datetime
import hashlib
import itertools
import json
import re
import urllib.parse

from servers import HttpServer

TOKEN = "secret-token-0123456789"
PAGE = 2


@dataclasses.dataclass
class Pull:
    number: int
    target: str
    labels: list = dataclasses.field(default_factory=list)
    pushes: list = dataclasses.field(default_factory=list)  # (time, commit), the newest first
    events: list = dataclasses.field(default_factory=list)  # (id, time, label, whether it was set)
    comments: list = dataclasses.field(default_factory=list)


class Forge(HttpServer):
    def __init__(self):
        super().__init__(self.answer)
        self.pulls, self.statuses = {}, {}
        self.requests = []  # (method, path, status)
        self.faults = []  # (pattern of "METHOD PATH", status, headers, JSON); each strikes once
        self.headers = {}  # for every reply
        self.link_url = self.url
        self.ids = itertools.count(100)
        self.time = datetime.datetime(2024, 1, 1)

    def tick(self, seconds=1):
        self.time += datetime.timedelta(seconds=seconds)
        return self.time.isoformat() + "Z"

    def open(self, commit, target="main"):
        pull = Pull(len(self.pulls) + 1, target)
        self.pulls[pull.number] = pull
        self.push(pull, commit)
        return pull

    def push(self, pull, commit):
        pull.pushes.insert(0, (self.tick(), commit))

    def label(self, pull, name="perf", after=1):
        self.unlabel(pull, name)
        pull.labels.append(name)
        pull.events.append((next(self.ids), self.tick(after), name, True))

    def unlabel(self, pull, name="perf"):
        if name in pull.labels:
            pull.labels.remove(name)
            pull.events.append((next(self.ids), self.tick(), name, False))

    def comment(self, pull, body):
        pull.comments.append({"id": next(self.ids), "body": body})
        return 201, pull.comments[-1]

    def edit(self, number, body):
        comment, = [each for pull in self.pulls.values() for each in pull.comments
                    if each["id"] == int(number)]
        comment["body"] = body
        return 200, comment

    def labelled(self, query):
        return [pull for pull in self.pulls.values() if query["labels"] in pull.labels]

    def answer(self, method, target, headers, body):
        status, more, content = self.decide(method, target, headers, body)
        text = json.dumps(content).encode()
        if method == "GET" and status == 200:
            more["ETag"] = f'W/"{hashlib.sha1(text).hexdigest()}"'
            if headers["If-None-Match"] == more["ETag"]:
                status, more, text = 304, {}, b""
        self.requests.append((method, target, status))
        return status, {**self.headers, **more}, text

    def decide(self, method, target, headers, body):
        for fault in self.faults:
            if re.match(fault[0], f"{method} {target}"):
                self.faults.remove(fault)
                return fault[1:]
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {}, {"message": f"Bad credentials: {headers['Authorization']}"}
        path, _, query = target.partition("?")
        query = dict(urllib.parse.parse_qsl(query))
        for pattern, handler in self.routes(query, json.loads(body or "{}")).items():
            if match := re.fullmatch(pattern, f"{method} {path}"):
                result = handler(*match.groups())
                if isinstance(result, list):
                    return self.page(path, query, result)
                return result[0], {}, result[1]
        return 404, {}, {"message": "Not Found"}

    def page(self, path, query, items):
        number = int(query.get("page", 1))
        links = {"first": 1, **({"next": number + 1} if len(items) > number * PAGE else {})}
        link = ", ".join(
            f'<{self.link_url}{path}?{urllib.parse.urlencode({**query, "page": to})}>; rel="{name}"'
            for name, to in links.items())
        return 200, {"Link": link}, items[(number - 1) * PAGE:number * PAGE]


class GitHub(Forge):
    name = "github"
    passed, failed, undecided, cancelled = "success", "failure", "error", "error"
    limit_header, limit_status = "X-RateLimit-", 403

    def routes(self, query, body):
        repo = "/api/v3/repos/tools/cc"
        return {
            f"GET {repo}": lambda: (200, {"default_branch": "main"}),
            f"GET {repo}/issues": lambda: [{"number": 99, "labels": [{"name": "perf"}]}] + [
                {"number": pull.number, "labels": [{"name": name} for name in pull.labels],
                 "pull_request": {}} for pull in self.labelled(query)],
            rf"GET {repo}/pulls/(\d+)": lambda n: (200, {
                "base": {"ref": self.pulls[int(n)].target},
                "head": {"sha": self.pulls[int(n)].pushes[0][1], "ref": f"fix/{n}",
                         "repo": {"full_name": "stranger/cc"}}}),
            rf"GET {repo}/issues/(\d+)/events": lambda n: [
                {"id": id, "created_at": time, "label": {"name": name},
                 "event": "labeled" if is_set else "unlabeled"}
                for id, time, name, is_set in self.pulls[int(n)].events],
            "GET /api/v3/repos/stranger/cc/activity": lambda: [
                {"timestamp": time, "after": commit, "activity_type": "push"} for time, commit
                in self.pulls[int(query["ref"].removeprefix("refs/heads/fix/"))].pushes],
            rf"GET {repo}/issues/(\d+)/comments": lambda n: self.pulls[int(n)].comments,
            rf"POST {repo}/issues/(\d+)/comments":
                lambda n: self.comment(self.pulls[int(n)], body["body"]),
            rf"PATCH {repo}/issues/comments/(\d+)": lambda id: self.edit(id, body["body"]),
            rf"POST {repo}/statuses/(\w+)": lambda commit: self.set_status(commit, body),
        }

    def set_status(self, commit, status):
        if (status["state"] not in ("error", "failure", "pending", "success")
                or len(status["description"]) > 140):
            return 422, {"message": "Validation Failed"}
        self.statuses[commit] = status
        return 201, status


class GitLab(Forge):
    name = "gitlab"
    passed, failed, undecided, cancelled = "success", "failed", "failed", "canceled"
    limit_header, limit_status = "RateLimit-", 429

    def routes(self, query, body):
        project = "/api/v4/projects/tools%2Fcc"
        request = rf"{project}/merge_requests/(\d+)"
        order = 1 if query.get("sort") == "asc" else -1
        return {
            f"GET {project}": lambda: (200, {"default_branch": "main"}),
            f"GET {project}/merge_requests": lambda: [
                {"iid": pull.number, "labels": pull.labels, "sha": pull.pushes[0][1],
                 "target_branch": pull.target} for pull in self.labelled(query)][::order],
            f"GET {request}/resource_label_events": lambda n: [
                {"id": id, "created_at": time, "label": {"name": name},
                 "action": "add" if is_set else "remove"}
                for id, time, name, is_set in self.pulls[int(n)].events],
            f"GET {request}/versions": lambda n: [
                {"created_at": time.replace("Z", ".000Z"), "head_commit_sha": commit}
                for time, commit in self.pulls[int(n)].pushes],
            f"GET {request}/notes": lambda n: self.pulls[int(n)].comments[::order],
            f"POST {request}/notes": lambda n: self.comment(self.pulls[int(n)], body["body"]),
            rf"PUT {request}/notes/(\d+)": lambda n, id: self.edit(id, body["body"]),
            rf"POST {project}/statuses/(\w+)": lambda commit: self.set_status(commit, body),
        }

    def set_status(self, commit, status):
        """Every merge request comes from a fork, so no branch of the project has its commits."""
        before = self.statuses.get(commit, {}).get("state")
        if status["state"] not in ("pending", "running", "success", "failed", "canceled"):
            return 400, {"error": "state does not have a valid value"}
        if len(status["description"]) > 255:
            return 400, {"message": {"description": ["is too long"]}}
        if not before and "ref" not in status:
            return 404, {"message": "404 References for commit Not Found"}
        if (before, status["state"]) in (("pending", "pending"), ("running", "pending"),
                                         ("running", "running")):
            return 400, {"message": f"Cannot transition status via :enqueue from :{before}"}
        self.statuses[commit] = status
        return 201, status
