"""Who is written to, and who is spared."""

import os
import unittest

import servers
from service import AUTHOR, LIST, ServiceTest, prose_of, wait_until


class Audience(ServiceTest):
    def setUp(self):
        super().setUp()
        self.mail_server(tls=None, login=False)

    def regress(self, author=f"Test Author <{AUTHOR}>", **mail):
        self.write_job(mail=self.mail(**mail))
        self.commit("Inline less", author, find_class=1.3)
        self.hunt()

    def assert_list_alone(self, words):
        self.assertEqual(self.server.recipients(), [LIST])
        message, = self.server.messages(LIST)
        self.assertEqual((message["To"], message["Cc"]), (LIST, None))
        self.assertIn(words, prose_of(message))

    def test_authors_get_mail_only_if_the_job_says_so(self):
        self.regress(authors=False)
        self.assert_list_alone("writes to no authors")

    def test_the_mailmap_gives_the_address(self):
        (self.repo / ".mailmap").write_text(f"Test Author <{AUTHOR}> <old@example.net>\n")
        self.regress("test <old@example.net>", author_domains=["example.org"])
        self.assertEqual(self.server.recipients(), [AUTHOR, LIST])

    def test_other_domains_are_spared(self):
        self.regress("Test Author <author@notexample.org>", author_domains=["example.org"])
        self.assert_list_alone("outside the allowed domains")

    def test_a_noreply_address_is_spared(self):
        self.regress("Test Author <1+author@users.noreply.example.org>")
        self.assert_list_alone("no usable address")

    def test_an_author_can_opt_out_in_the_job(self):
        self.regress(opt_out=[AUTHOR.upper()])
        self.assert_list_alone("opted out")

    def test_an_author_can_opt_out_in_a_file(self):
        (self.folder / "opt-out").write_text(f"\ufeff# asked\r\nTest Author <{AUTHOR}>\r\n")
        self.regress(opt_out_file="opt-out")
        self.assert_list_alone("opted out")

    def test_a_lost_opt_out_file_spares_every_author(self):
        self.regress(opt_out_file="missing")
        self.assert_list_alone("cannot be read")

    def test_an_author_on_the_list_gets_one_copy(self):
        self.regress(to=[LIST, AUTHOR.upper()])
        self.assertEqual(len(self.server.deliveries), 2)

    def test_the_daily_cap_holds_for_a_day(self):
        self.write_job(mail=self.mail(daily_cap=1))
        self.commit("Inline less", find_class=1.3)
        capped = self.commit("Emit more", "Second <second@example.org>", emit=1.3)
        self.hunt()
        self.assertEqual((len(self.server.deliveries), len(self.server.messages(LIST))), (3, 2))
        self.assertIn("daily cap", prose_of(self.server.messages(LIST)[1]))
        self.sql("UPDATE message SET composed_at = composed_at - 24 * 3600")
        self.commit("Scan twice", "Third <third@example.org>", scan=1.3)
        self.hunt(good=capped)
        self.assertEqual(len(self.server.messages("third@example.org")), 1)

    def test_a_culprit_among_broken_commits_names_no_author(self):
        self.write_job(mail=self.mail(), components=[
            {"name": "cc", "repo": str(self.repo),
             "build": 'test ! -e broken && cp costs "$BISECT_PREFIX"'}])
        (self.repo / "broken").touch()
        self.commit("Break the build", find_class=1.3)
        (self.repo / "broken").unlink()
        self.commit("Mend the build")
        self.hunt()
        self.assert_list_alone("none of them blamed")

    def test_a_layout_effect_goes_to_the_list(self):
        def write_program(padding):
            (self.repo / "program.c").write_text(
                f'void match(void) {{ __asm__(".rept {padding}\\nnop\\n.endr"); }}\n'
                "int find_class(int x) { return x * 3 + 1; }\nint main(void) { return 0; }\n")

        write_program(4)
        good = self.commit("Add a program")
        write_program(100)
        self.commit("Pad another function", find_class=1.3)
        self.write_job(
            mail=self.mail(),
            components=[{"name": "cc", "repo": str(self.repo),
                         "build": 'cp costs program.c "$BISECT_PREFIX"'}],
            benchmarks=[{"name": "regex", "run": "cp costs folded", "profile": "folded", "build":
                         'cp "$BISECT_PREFIX/costs" . && cc "$BISECT_PREFIX/program.c" -o regex'}])
        self.hunt(good=good)
        self.assert_list_alone("only moved the code")

    def test_backfilled_history_mails_no_author(self):
        self.commit("Inline less", find_class=1.3)
        self.commit("Mend a comment")
        self.write_job(mail=self.mail(), watch={"backfill": 2})
        self.follow()
        self.assert_list_alone("old history")

    def test_an_excused_commit_brings_its_author_no_more_mail(self):
        self.regress()
        self.bisect("triage", self.git("rev-parse", "HEAD"), "wont_fix")
        self.server.deliveries.clear()
        self.write_job("cc-Os", mail=self.mail())
        self.hunt(job="cc-Os")
        self.assert_list_alone("has been triaged")

    def test_an_improvement_sends_nothing(self):
        self.write_job(mail=self.mail())
        self.commit("Inline more", find_class=0.5)
        self.hunt(status=0)
        self.assertEqual(self.sql("SELECT count(*) FROM message"), [(0,)])

    def test_a_dry_run_writes_files_and_does_not_count_as_told(self):
        self.regress(dry_run=True)
        self.assertEqual(self.server.deliveries, [])
        path, = (self.state / "outbox").glob("*.eml")
        self.assertIn(AUTHOR, servers.parse(path.read_bytes())["To"])
        self.write_job(mail=self.mail())
        self.hunt("--fresh")
        self.assertIsNone(self.server.messages(AUTHOR)[0]["In-Reply-To"])

    def test_maintainers_get_one_message_for_a_stall(self):
        self.write_job(mail=self.mail(maintainers=["keeper@example.org"]), watch={"stall": 1})
        self.follow()
        os.rename(self.repo, self.folder / "elsewhere")
        wait_until(lambda: self.follow(status=2) and self.server.deliveries)
        self.follow(status=2)
        self.assertEqual(self.server.recipients(), ["keeper@example.org"])
        message, = self.server.messages("keeper@example.org")
        self.assertEqual(message["Subject"], "[bisect] Job cc-O2 has stalled")
        self.assertIn(str(self.repo), prose_of(message))


if __name__ == "__main__":
    unittest.main()
