"""The way from the outbox to a mail server, sendmail or a webhook, and its faults."""

import hashlib
import hmac
import html
import json
import unittest

import servers
from service import AUTHOR, LIST, ServiceTest, text_of, wait_until


class DeliveryTest(ServiceTest):
    def regress(self, **keys):
        self.write_job(**keys)
        self.culprit = self.commit("Inline less", find_class=1.3)
        return self.hunt().stderr.decode()

    def retry(self, status=0):
        self.sql("UPDATE delivery SET retry_at = 0")
        return self.follow(status)

    def assert_waiting(self, count, problem):
        outbox = self.outbox()
        self.assertEqual(outbox["waiting"], count)
        for message in outbox["messages"]:
            self.assertIn(problem, message["problem"])


class Mail(DeliveryTest):
    def assert_all_arrived(self):
        self.assertEqual(self.server.recipients(), [AUTHOR, LIST])
        self.assertEqual((self.outbox()["waiting"], self.outbox()["sent"]), (0, 2))

    def test_a_server_that_was_down_gets_the_message_from_the_daemon(self):
        self.mail_server(started=False)
        self.assertIn("will try again", self.regress(mail=self.mail()))
        self.assert_waiting(2, str(self.server.port))
        self.start_daemon()
        self.server.start()
        wait_until(lambda: self.outbox()["waiting"] == 0)
        self.assert_all_arrived()

    def test_a_4xx_at_any_step_loses_nothing(self):
        self.mail_server().refusals["MAIL"] = "451 Busy"
        self.regress(mail=self.mail())
        self.assert_waiting(2, "451 Busy")
        self.server.refusals = {"DATA": "452 Out of room"}
        self.retry()
        self.assert_waiting(2, "452 Out of room")
        self.server.refusals = {LIST: "450 Greylisted"}
        self.retry()
        self.assert_waiting(1, "450 Greylisted")
        self.server.refusals = {}
        self.retry()
        self.assert_all_arrived()

    def test_a_5xx_gives_up_one_recipient(self):
        self.mail_server().refusals[AUTHOR] = "550 No such user"
        self.assertIn("550 No such user", self.regress(mail=self.mail()))
        self.retry()
        self.assertEqual((self.server.recipients(), self.server.refused), ([LIST], 1))
        self.assertEqual((self.outbox()["waiting"], self.outbox()["failed"]), (0, 1))
        self.bisect("resend")
        self.follow()
        self.assertEqual((self.server.recipients(), self.server.refused), ([LIST], 2))

    def test_a_refused_report_fails_each_visit_until_it_is_sent_on_command(self):
        self.mail_server(tls=None, login=False).refusals["DATA"] = "554 Spam"
        self.regress(mail=self.mail())
        self.sql("UPDATE delivery SET ended_at = ended_at - 30 * 24 * 3600")
        self.assertIn("554 Spam", self.follow(status=2))
        self.assertEqual((self.outbox()["failed"], self.server.refused), (2, 2))
        self.assertEqual(self.sql("SELECT * FROM told"), [])
        self.server.refusals = {}
        self.assert_refused('no job is named "cc"', "resend", "cc")
        self.assertEqual(self.bisect_json("resend", "cc-O2"), {"queued": 2})
        self.assertEqual(self.follow(), "")
        self.assert_all_arrived()
        self.assertNotIn("Re:", self.server.messages(LIST)[0]["Subject"])

    def test_a_corrected_address_gets_the_report_and_its_follow_up_and_the_author_no_copy(self):
        self.mail_server(started=False, tls=None, login=False)
        self.server.refusals["typo@example.org"] = "550 No such list"
        self.regress(mail=self.mail(to="typo@example.org"))
        self.follow()
        self.commit("Inline again", find_class=1 / 1.3)
        self.follow()
        self.server.start()
        self.retry(status=2)
        self.assertEqual((self.server.recipients(), self.server.refused), ([AUTHOR] * 2, 1))
        self.write_job(mail=self.mail())
        self.assertEqual(self.follow(), "")
        self.assertEqual(self.server.recipients(), [AUTHOR] * 2 + [LIST] * 2)
        self.assertIn("Recovered", text_of(self.server.messages(LIST)[1]))

    def test_a_denied_sender_fails_the_visit_until_the_message_is_dropped(self):
        self.mail_server(tls=None, login=False).refusals["MAIL"] = "553 Not your domain"
        self.regress(mail=self.mail(authors=False))
        self.assertIn("553 Not your domain", self.follow(status=2))
        self.assertIn(".", self.server.greeted_as)
        self.assertEqual(self.bisect_json("resend", "--drop"), {"dropped": 1})
        self.server.refusals = {}
        self.write_job(mail=self.mail(authors=False, subject_prefix="[ci]"))
        self.assertEqual(self.retry(), "")
        self.assertEqual((self.server.deliveries, self.outbox()["messages"]), ([], []))

    def test_a_lost_reply_brings_a_copy_with_the_same_id(self):
        self.mail_server().before_final_reply = lambda connection: connection.abort()
        self.regress(mail=self.mail())
        self.server.before_final_reply = None
        self.retry()
        self.assertGreater(len(self.server.deliveries), 2)
        self.assertEqual(len({raw for _, raw in self.server.deliveries}), 1)

    def test_a_follow_up_never_overtakes_its_report(self):
        self.mail_server(started=False)
        self.regress(mail=self.mail())
        self.follow()
        self.commit("Inline again", find_class=1 / 1.3)
        self.follow()
        self.sql("UPDATE delivery SET retry_at = iif(message = 1, 1e12, 0)")
        self.server.start()
        self.follow()
        self.assertEqual((self.server.deliveries, self.outbox()["waiting"]), ([], 4))
        self.retry()
        report, follow_up = self.server.messages(LIST)
        self.assertEqual(follow_up["In-Reply-To"], report["Message-ID"])

    def test_a_corrected_job_is_tried_at_once_and_no_password_is_kept(self):
        self.mail_server()
        log = self.regress(mail=self.mail(user="nobody"))
        self.assert_waiting(2, "check \"user\"")
        self.sql("UPDATE delivery SET retry_at = 1e12")
        self.write_job(mail=self.mail())
        self.follow()
        self.assert_all_arrived()
        self.assertNotIn(servers.PASSWORD, log)
        for path in filter(lambda path: path.is_file(), self.state.rglob("*")):
            self.assertNotIn(servers.PASSWORD.encode(), path.read_bytes(), path)

    def test_a_report_waits_for_a_bad_address_to_be_corrected(self):
        self.mail_server()
        self.regress(mail=self.mail(to=["toolchain@example..org"]))
        self.assert_waiting(1, "is not one mail address")
        self.write_job(mail=self.mail())
        self.follow()
        self.assert_all_arrived()

    def test_a_message_is_given_up_after_30_days(self):
        self.mail_server(started=False)
        self.regress(mail=self.mail(authors=False))
        self.sql("UPDATE message SET composed_at = composed_at - 31 * 24 * 3600")
        self.assertIn("did not arrive", self.retry(status=2))
        self.assertEqual((self.outbox()["waiting"], self.outbox()["failed"]), (0, 1))

    def test_tls_from_the_start_with_a_password_from_the_environment(self):
        del self.mail_server(tls="smtps").settings["password_file"]
        self.env["SMTP_PASSWORD"] = servers.PASSWORD
        self.regress(mail=self.mail(password_env="SMTP_PASSWORD"))
        self.assert_all_arrived()

    def test_a_password_never_travels_in_plain_text(self):
        self.mail_server(tls=None)
        self.regress(mail=self.mail())
        self.assert_waiting(2, "mail needs TLS")

    def test_an_unknown_certificate_is_refused(self):
        del self.mail_server().settings["ca_file"]
        self.regress(mail=self.mail())
        self.assert_waiting(2, "ca_file")

    def test_sendmail_gets_each_recipient_and_can_ask_for_later(self):
        program = self.folder / "sendmail"
        program.write_text("#!/bin/sh\necho queue full >&2; exit 75\n")
        program.chmod(0o755)
        self.regress(mail={"sendmail": str(program), "from": "ci@example.org", "to": [LIST]})
        self.assert_waiting(1, "queue full")
        program.write_text('#!/bin/sh\necho "$@" >"$0.arguments"; cat >"$0.input"\n')
        self.retry()
        self.assertEqual((self.folder / "sendmail.arguments").read_text(),
                         f"-i -f ci@example.org -- {LIST}\n")
        self.assertIn(self.culprit[:12],
                      servers.parse((self.folder / "sendmail.input").read_bytes())["Subject"])


class Webhook(DeliveryTest):
    def test_events_are_signed_retried_under_one_id_and_share_a_thread(self):
        hook = self.web_server()
        hook.status = 503
        self.env.update(HOOK_URL=hook.url + "/hush", HOOK_KEY="key")
        log = self.regress(webhook={"url_env": "HOOK_URL", "secret_env": "HOOK_KEY"})
        self.assert_waiting(1, "503")
        self.assertNotIn("hush", log + json.dumps(self.outbox()))
        hook.status = 200
        self.retry()
        self.assertEqual(len({body for _, _, body in hook.posts}), 1)

        path, headers, body = hook.posts[-1]
        event = json.loads(body)
        self.assertEqual((path, headers["X-Bisect-Delivery"]), ("/hush", event["id"]))
        self.assertEqual(headers["X-Bisect-Signature"],
                         "sha256=" + hmac.new(b"key", body, hashlib.sha256).hexdigest())
        self.assertEqual((event["version"], event["event"], event["job"]),
                         (1, "regression", "cc-O2"))
        self.assertEqual(event["regressions"][0]["first_bad"], self.culprit)

        fix = self.commit("Inline again", find_class=1 / 1.3)
        self.follow()
        recovery = json.loads(hook.posts[-1][2])
        self.assertEqual((recovery["event"], recovery["thread"]), ("recovery", event["thread"]))
        self.assertEqual(recovery["regressions"][0]["fixed_by"], fix)

    def test_each_chat_service_gets_the_body_that_it_takes(self):
        hook = self.web_server()
        hook.status = 400
        symbol = "f_<users/all>_`@everyone`"
        self.costs[symbol] = 300000
        good = self.commit("Add a function")
        culprit = self.commit("Slow it", **{symbol: 1.3})
        link = f"https://ci.example.org/finding/{culprit}"
        self.write_job(webhook={"url": hook.url})
        self.hunt(good=good)

        # Each change of the job sends the refused event again.
        bodies = {}
        for service in ("slack", "mattermost", "discord", "teams", "google_chat"):
            self.write_job(webhook={"url": hook.url + "/hook?key=1", "format": service},
                           dashboard="https://ci.example.org")
            hook.status = 204 if service == "google_chat" else 400
            self.follow(status=0 if service == "google_chat" else 2)
            path, _, body = hook.posts[-1]
            self.assertEqual(path, "/hook?key=1" + "&wait=true" * (service == "discord"))
            bodies[service] = json.loads(body)
        self.assertEqual(len(hook.posts), 6)

        line = (f"cc-O2: f_<\u200busers/all>_`@\u200beveryone` is 30% slower in regex "
                f"after cc {culprit[:12]}")
        code = "`" + line.replace("`", "'") + "`\n" + link
        self.assertEqual(bodies["slack"], {"text": f"{html.escape(line)}\n{link}", "mrkdwn": False})
        self.assertEqual(bodies["mattermost"], {"text": code})
        self.assertEqual(bodies["google_chat"], {"text": code})
        self.assertEqual(bodies["discord"], {"content": code, "allowed_mentions": {"parse": []}})
        attachment, = bodies["teams"]["attachments"]
        card = attachment["content"]
        self.assertEqual((bodies["teams"]["type"], attachment["contentType"], card["type"]),
                         ("message", "application/vnd.microsoft.card.adaptive", "AdaptiveCard"))
        self.assertEqual(card["body"][0]["inlines"], [{"type": "TextRun", "text": line}])
        self.assertEqual(card["actions"][0]["url"], link)

    def test_a_symbol_calls_nobody_and_links_nowhere_in_a_chat(self):
        hook = self.web_server()
        name = "f<!here>http://a.example"
        self.costs[name] = 300000
        good = self.commit("Add a function")
        self.commit("Slow it", **{name: 1.3})
        self.write_job(webhook={"url": hook.url})
        self.hunt(good=good)
        self.assertIn("f&lt;!here&gt;http:\u200b//a.example is 30% slower",
                      json.loads(hook.posts[0][2])["text"])


if __name__ == "__main__":
    unittest.main()
