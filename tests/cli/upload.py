"""A report's files go to a real HTTP server, and come back for a reproduction."""

import io
import tarfile
import unittest

from service import LIST, ServiceTest

TOKEN = "placeholder-token"


class Upload(ServiceTest):
    def regress(self, **keys):
        benchmark = {"name": "regex", "build": 'cp "$BISECT_PREFIX/costs" . && cp costs regex.s',
                     "run": "cp costs folded", "profile": "folded", "artifacts": ["*.s"]}
        self.write_job(benchmarks=[benchmark], **keys)
        self.culprit = self.commit("Inline less", find_class=1.3)
        self.report = self.hunt().stdout.decode()
        self.path = f"cc-O2/1-{self.culprit[:12]}"

    def upload_to(self, web, **keys):
        (self.folder / "token").write_text(TOKEN + "\n")
        return {"url": web.url + "/put/", "token_file": "token", **keys}

    def mailed_text(self):
        return self.server.messages(LIST)[0].get_body(("plain",)).get_content()

    def test_each_side_is_put_with_the_token_and_linked_by_its_public_url(self):
        web = self.web_server()
        self.regress(upload=self.upload_to(web, public_url="https://example.org/files"))
        bodies = {path: body for path, _, body in web.posts}
        for side, cost in ("baseline", 300000), ("last-good", 300000), ("first-bad", 390000):
            name = f"{self.path}/regex-{side}.tar.gz"
            with tarfile.open(fileobj=io.BytesIO(bodies[f"/put/{name}"])) as archive:
                member, = (member for member in archive if member.isfile())
                self.assertIn(f"find_class {cost}", archive.extractfile(member).read().decode())
            self.assertIn(f"https://example.org/files/{name}", self.report)
        self.assertEqual({headers["Authorization"] for _, headers, _ in web.posts},
                         {f"Bearer {TOKEN}"})
        self.assertNotIn(TOKEN.encode(), b"".join(bodies.values()) + self.report.encode())

    def test_the_command_in_the_mail_works_as_it_stands(self):
        web = self.web_server()
        self.mail_server()
        self.regress(upload=self.upload_to(web), mail=self.mail())
        line, = (line for line in self.mailed_text().splitlines() if "bisect reproduce" in line)
        arguments = line.split("bisect ")[1].split()
        self.assertEqual(arguments[-1], f"{web.url}/put/{self.path}/manifest.json")
        uploads = len(web.posts)
        self.state = self.folder / "new-state"
        self.assertIn(b"Reproduced", self.bisect(*arguments, "--yes", status=1).stdout)
        self.assertEqual(len(web.posts), uploads)
        self.assert_refused("status 404", "reproduce", self.culprit, "--from", web.url + "/gone")

    def test_a_redirection_is_followed_unless_it_leaves_the_web_or_never_ends(self):
        web = self.web_server()
        closed = self.mail_server(started=False, tls=None)
        web.redirections = {"/moved": "/gone", "/loop": "/loop",
                            "/ftp": f"ftp://127.0.0.1:{closed.port}/manifest.json"}
        for path, cause in ("/moved", "status 404"), ("/loop", "redirects"), ("/ftp", '"ftp"'):
            self.assert_refused(cause, "reproduce", self.first, "--from", web.url + path)

    def test_a_server_that_fails_costs_only_the_links(self):
        web = self.web_server()
        web.status = 503
        self.regress(upload=self.upload_to(web))
        self.assertEqual(len(web.posts), 3)
        self.assertIn("503", self.report)
        self.assertNotIn(web.url, self.report)
        self.assertTrue((self.state / "reports" / self.path / "regex-first-bad.tar.gz").exists())

    def test_without_an_upload_mail_links_to_the_dashboard(self):
        self.mail_server()
        self.regress(dashboard="https://example.org/perf/", mail=self.mail())
        self.assertIn(f"https://example.org/perf/file/reports/{self.path}/regex-first-bad.tar.gz",
                      self.mailed_text())


if __name__ == "__main__":
    unittest.main()
