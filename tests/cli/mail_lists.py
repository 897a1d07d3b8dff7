"""What a strict mailing list gets: plain text of a limited size, and the weekly digest."""

import json
import random
import shutil
import unittest

import servers
from service import AUTHOR, LIST, ServiceTest, text_of

DAY = 24 * 3600


def strict_list(raw):
    if b"text/html" in raw:
        return "550 HTML is not welcome"
    return "552 Too large" if len(raw) >= 40000 else None


class ListTest(ServiceTest):
    def setUp(self):
        super().setUp()
        self.mail_server(tls=None, login=False)


class PlainText(ListTest):
    def add_code(self, lines):
        names = random.Random(1)
        (self.repo / "pass.c").write_text("".join(
            f"\tvalue_{line} = fold_{names.getrandbits(64):016x}(ctx, operands[{line}], flags);\n"
            for line in range(lines)))

    def assert_reproduces(self, culprit, raw):
        (self.folder / "saved.eml").write_bytes(raw)
        shutil.rmtree(self.state)
        self.jobs["cc-O2"].unlink()
        found, = self.bisect_json("reproduce", culprit[:12], "--from", "saved.eml", "--yes",
                                  status=1)["regressions"]
        self.assertEqual((found["status"], found["first_bad"]), ("confirmed", culprit))

    def test_a_list_that_refused_html_gets_300_lines_as_text_and_a_quote_reproduces_them(self):
        self.server.filter = strict_list
        self.write_job(mail=self.mail(authors=False))
        self.follow()
        self.add_code(300)
        culprit = self.commit("Réduire l'inlining", find_class=1.3)
        self.assertIn("HTML is not welcome", self.follow(status=2))
        self.write_job(mail=self.mail(authors=False, format="text", ehlo_name="ci.example.org"))
        self.assertEqual(self.follow(), "")
        self.assertEqual(self.server.greeted_as, "ci.example.org")

        report, = self.server.messages(LIST)
        self.assertEqual(report.get_content_type(), "text/plain")
        self.assertIn("value_299 = ", text_of(report))
        quoted = "".join(f"> {line}\n" for line in text_of(report).splitlines())
        report.set_content(f"Is this real?\n\n{quoted}\n____\nToolchain list\n", cte="base64")
        self.assert_reproduces(culprit, report.as_bytes())

    def test_a_longer_commit_is_cut_to_fit(self):
        self.server.filter = strict_list
        self.write_job(mail=self.mail(format="text"))
        self.add_code(900)
        self.commit("Inline less", find_class=1.3)
        self.hunt()
        text = text_of(self.server.messages(AUTHOR)[0])
        for part in ("How sure", "value_300 = ", "[Cut here", "END-BISECT-MANIFEST", "Sent by"):
            self.assertIn(part, text)

    def test_a_full_report_reproduces_after_its_attachment_and_its_html_are_stripped(self):
        self.write_job(mail=self.mail())
        culprit = self.commit("Inline less", find_class=1.3)
        self.hunt()
        self.assert_reproduces(culprit,
                               servers.parse(self.server.deliveries[0][1])
                               .get_body(("plain",)).as_bytes())


class Digest(ListTest):
    def let_a_week_pass(self):
        """Gives the sections of the digest that comes then."""
        self.sql("UPDATE digest SET since = since - ?", 7 * DAY)
        self.sql("UPDATE hunt SET ended_at = ended_at - ?", 7 * DAY)
        self.sql("UPDATE finding SET triaged_at = triaged_at - ?", 7 * DAY)
        self.follow()
        blocks = text_of(self.server.messages(LIST)[-1]).split("\n\n")
        return {heading.split(":")[0]: body for heading, body in zip(blocks, blocks[1:])
                if body.startswith("  ")}

    def test_it_tells_what_is_new_fixed_open_gained_and_owed_once_a_week(self):
        hook = self.web_server()
        self.write_job(mail=self.mail(authors=False, digest=True), webhook={"url": hook.url},
                       components=[{"name": "cc", "repo": str(self.repo), "branch": "main",
                                    "build": 'test ! -e broken && cp costs "$BISECT_PREFIX"'}])
        self.follow()
        stays = self.commit("Emit more", emit=1.25)
        self.follow()
        goes = self.commit("Inline less", find_class=1.3)
        self.follow()
        self.assertEqual(len(self.server.deliveries), 2)
        week = self.let_a_week_pass()
        self.assertEqual(list(week), ["New"])
        self.assertEqual(week["New"], f"  cc {goes[:12]} Inline less\n"
                                      "    find_class in regex: +30%\n"
                                      f"  cc {stays[:12]} Emit more\n    emit in regex: +25%")

        self.commit("Inline again", find_class=1 / 1.3)
        self.follow()
        self.commit("Scan faster", scan=0.5)
        self.follow()
        (self.repo / "broken").touch()
        breaks = self.commit("Break the build")
        self.follow()
        self.assertIn(f"{breaks}\n  Break the build", text_of(self.server.messages(LIST)[-1]))
        week = self.let_a_week_pass()
        self.assertEqual(list(week), ["Fixed", "Still open from before", "Gains", "Owed a verdict"])
        self.assertRegex(week["Owed a verdict"], f"regex, for [0-9a-f]+..{breaks[:12]}")
        self.assertIn(goes[:12], week["Fixed"])
        self.assertIn(stays[:12], week["Still open from before"])
        self.assertIn("scan in regex: -50%", week["Gains"])
        self.assertNotIn("find_class", week["Gains"])
        event = json.loads(hook.posts[-1][2])
        self.assertEqual((event["event"], event["new"], event["open"][0]["first_bad"]),
                         ("digest", [], stays))

        self.follow()
        self.assertEqual(sum("The week of" in message["Subject"]
                             for message in self.server.messages(LIST)), 2)


if __name__ == "__main__":
    unittest.main()
