"""The report that an author gets, and its thread."""

import email.utils
import json
import shutil
import unittest

from service import AUTHOR, LIST, ServiceTest, prose_of, text_of

HEADERS = {"From", "To", "Cc", "Subject", "Date", "Message-ID", "Auto-Submitted",
           "X-Auto-Response-Suppress", "MIME-Version", "Content-Type"}


class Thread(ServiceTest):
    def setUp(self):
        super().setUp()
        self.mail_server()
        self.write_job(mail=self.mail())
        self.assertEqual(self.follow(), "")

    def test_a_pushed_regression_is_reported_once_and_its_fix_follows_in_the_thread(self):
        self.commit("Tidy the tests", "Bystander <bystander@example.org>")
        culprit = self.commit("Inline less", find_class=1.3)
        self.commit("Mend a comment", "Bystander <bystander@example.org>")
        self.assertEqual(self.follow(), "")
        self.assertEqual(self.follow(), "")
        self.assertEqual(self.server.recipients(), [AUTHOR, LIST])
        self.assertEqual(self.server.deliveries[0][1], self.server.deliveries[1][1])

        report, = self.server.messages(AUTHOR)
        self.assertEqual(report["Subject"],
                         f"[bisect] find_class is 30% slower in regex after cc {culprit[:12]}")
        self.assertEqual((report["To"], report["Cc"]), (f"Test Author <{AUTHOR}>", LIST))
        first_screen = " ".join(" ".join(text_of(report).splitlines()[:24]).split())
        for fact in ("Inline less", "How much", "How sure", "The code",
                     f"bisect reproduce {culprit[:12]} --from"):
            self.assertIn(fact, first_screen)
        self.assertIn("+find_class 390000", text_of(report))
        self.assertIn("Inline less", report.get_body(("html",)).get_content())

        fix = self.commit("Inline again", "Fixer <fixer@example.org>", find_class=1 / 1.3)
        self.assertEqual(self.follow(), "")
        self.assertEqual(self.server.recipients(), [AUTHOR, AUTHOR, LIST, LIST])
        follow_up = self.server.messages(AUTHOR)[1]
        self.assertEqual(follow_up["In-Reply-To"], report["Message-ID"])
        self.assertEqual(follow_up["Subject"], "Re: " + report["Subject"])
        self.assertIn(f"fixed by cc {fix[:12]} Inline again", text_of(follow_up))
        self.assertEqual(self.bisect_json("triage", culprit)["regressions"][0]["triage"], "fixed")

    def test_the_saved_message_alone_reproduces_the_regression(self):
        culprit = self.commit("Inline less", find_class=1.3)
        self.follow()
        (self.folder / "saved.eml").write_bytes(self.server.deliveries[0][1])
        shutil.rmtree(self.state)
        self.jobs["cc-O2"].unlink()
        found, = self.bisect_json("reproduce", culprit[:12], "--from", "saved.eml", "--yes",
                                  status=1)["regressions"]
        self.assertEqual((found["status"], found["first_bad"], found["function"]),
                         ("confirmed", culprit, "find_class"))
        self.assertEqual(len(self.server.deliveries), 2)

    def test_one_commit_makes_one_thread_across_functions_and_jobs(self):
        self.write_job("cc-Os", mail=self.mail(to=["size@example.org"]))
        self.follow()
        self.commit("Inline less", find_class=1.3, emit=1.25)
        self.follow()
        first, *later = self.server.messages(AUTHOR)
        self.assertLessEqual(len(later), 1)
        for message in later:
            self.assertEqual(message["References"], first["Message-ID"])
        for name in ("cc-O2", "cc-Os", "find_class", "emit"):
            self.assertIn(name, text_of([first, *later][-1]))
        for address in (LIST, "size@example.org"):
            message, = self.server.messages(address)
            self.assertIn(first["Message-ID"], (message["Message-ID"], message["References"]))

    def test_a_partial_recovery_says_what_is_left(self):
        self.commit("Inline less", find_class=1.3, emit=1.25)
        self.follow()
        self.commit("Mend emit", emit=1 / 1.25)
        self.follow()
        gone, left = text_of(self.server.messages(LIST)[1]).split("No recovery")
        self.assertEqual(("emit (" in gone, "find_class" in gone), (True, False))
        self.assertEqual(("emit (" in left, "find_class" in left), (False, True))

    def test_a_half_fix_says_how_much_it_won_back(self):
        self.commit("Inline less", find_class=1.8)
        self.follow()
        half = self.commit("Inline some", find_class=1.4 / 1.8)
        self.commit("Mend a comment")
        self.follow()
        text = text_of(self.server.messages(AUTHOR)[1])
        self.assertIn("Partly recovered", text)
        self.assertIn(f"50% of it won back so far, by cc {half[:12]} Inline some", text)
        self.assertNotIn("fixed by", text)

    def test_the_author_of_a_rebased_and_cherry_picked_culprit_hears_once(self):
        culprit = self.commit("Inline less", find_class=1.3)
        self.follow()
        self.git("update-ref", "HEAD", self.first)
        self.commit("Inline less, rebased")
        self.follow()
        self.assertEqual(self.server.recipients(), [AUTHOR, LIST])

        self.git("checkout", "-q", "-b", "stable")
        self.git("update-ref", "HEAD", self.first)
        self.commit("Inline less, backported")
        stable = self.write_job("stable", mail=self.mail(to="stable@example.org"))
        self.bisect("run", stable, "--good", self.first, "--bad", "stable", status=1)
        del self.jobs["stable"]
        report, = self.server.messages(AUTHOR)
        copy, = self.server.messages("stable@example.org")
        self.assertEqual(copy["In-Reply-To"], report["Message-ID"])
        self.assertIn(f"a copy of {culprit[:12]}", prose_of(copy))

        self.git("symbolic-ref", "HEAD", "refs/heads/main")
        fix = self.commit("Inline again", find_class=1 / 1.3)
        self.follow()
        _, recovery = self.server.messages(AUTHOR)
        self.assertEqual(recovery["In-Reply-To"], report["Message-ID"])
        self.assertIn(f"fixed by cc {fix[:12]}", text_of(recovery))

    def test_what_is_found_again_is_not_told_again(self):
        culprit = self.commit("Inline less", find_class=1.3)
        self.follow()
        self.commit("Inline again", find_class=1 / 1.3)
        self.follow()
        self.bisect("run", self.jobs["cc-O2"], "--good", self.first, "--bad", culprit, "--fresh",
                    status=1)
        self.assertEqual(self.sql("SELECT count(*) FROM finding WHERE status = 'confirmed'"),
                         [(2,)])
        self.assertEqual(len(self.server.deliveries), 4)

    def test_an_anchor_hunt_tells_of_creep_and_not_of_known_culprits(self):
        self.write_job(mail=self.mail(), watch={"anchor": 5})
        self.commit("Mend a comment")
        self.follow()
        self.commit("Inline less", find_class=1.3)
        self.follow()
        for step in range(4):
            self.commit(f"Creep {step}", emit=1.06)
            self.follow()
        self.assertCountEqual(
            self.sql("SELECT function, status FROM finding JOIN hunt ON hunt.id = hunt"
                     " WHERE hunt.kind = 'anchor'"),
            [("find_class", "confirmed"), ("emit", "gradual")])
        self.assertEqual(self.server.recipients(), [AUTHOR, LIST, LIST])
        self.assertIn("emit is", self.server.messages(LIST)[1]["Subject"])


class AwkwardCommits(ServiceTest):
    def report_of(self, *commit, **keys):
        self.mail_server(tls=None, login=False)
        self.write_job(mail=self.mail())
        self.commit(*commit, find_class=1.3, **keys)
        self.hunt()
        raw = self.server.deliveries[0][1]
        self.assertTrue(raw.isascii())
        for line in raw.split(b"\r\n"):
            self.assertLessEqual(len(line), 998)
            self.assertRegex(line, b"^[\t -~]*\\Z")
        message, = self.server.messages(LIST)
        self.assertEqual([part.defects for part in message.walk() if part.defects], [])
        self.assertLessEqual(set(message.keys()), HEADERS)
        self.assertEqual(len(message.keys()), len(set(message.keys())))
        named = email.utils.getaddresses(message.get_all("To") + message.get_all("Cc", []))
        self.assertEqual(sorted(address for _, address in named), self.server.recipients())
        json.loads(next(message.iter_attachments()).get_content())
        return message

    def test_text_beyond_ascii_arrives_whole(self):
        message = self.report_of("Réduire l'inlining 内联", f"Zoë Tëst <{AUTHOR}>")
        self.assertEqual(message["To"].addresses[0].display_name, "Zoë Tëst")
        self.assertIn("Réduire l'inlining 内联", text_of(message))

    def test_latin_1_is_converted(self):
        message = self.report_of("Größe".encode("latin-1"), f"Zoë <{AUTHOR}>".encode("latin-1"),
                                 headers="encoding ISO-8859-1\n")
        self.assertEqual(message["To"].addresses[0].display_name, "Zoë")
        self.assertIn("Größe", text_of(message))

    def test_line_breaks_add_no_header_or_recipient(self):
        message = self.report_of("Fix\r\nBcc: x@example.org\n\n.\nRCPT TO:<x@example.org>",
                                 f'A", x@example.org, "\rBcc: y@example.org\u2028 <{AUTHOR}>')
        self.assertEqual(self.server.recipients(), [AUTHOR, LIST])
        self.assertIn("RCPT TO:<x@example.org>", text_of(message))

    def test_two_addresses_in_one_are_not_written_to(self):
        message = self.report_of("Fix", f"Test Author <{AUTHOR}, x@example.org>")
        self.assertEqual(self.server.recipients(), [LIST])
        self.assertIn("no usable address", prose_of(message))

    def test_5000_characters_are_cut(self):
        message = self.report_of("é" * 5000, f"{'n' * 5000} <{AUTHOR}>")
        self.assertEqual(self.server.recipients(), [AUTHOR, LIST])
        self.assertLessEqual(len(message["To"].addresses[0].display_name), 60)

    def test_markup_stays_text(self):
        html = self.report_of("<img src=x> & </div>").get_body(("html",)).get_content()
        self.assertIn("&lt;img src=x&gt; &amp; &lt;/div&gt;", html)
        self.assertNotIn("<img", html)

    def test_a_binary_diff_is_named_and_a_long_one_is_cut(self):
        (self.repo / "a.bin").write_bytes(bytes(range(256)) * 1000)
        (self.repo / "table").write_text("".join(f"row {row}\n" for row in range(100000)))
        text = text_of(self.report_of("Regenerate"))
        self.assertIn("a.bin", text)
        self.assertIn("+row 900\n", text)
        self.assertNotIn("+row 1000\n", text)


if __name__ == "__main__":
    unittest.main()
