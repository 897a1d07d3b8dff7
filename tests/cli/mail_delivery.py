"""The way from the outbox to a mail server, sendmail or a webhook, and its faults."""

import hashlib
import hmac
import json
import unittest

import servers
from service import AUTHOR, LIST, ServiceTest, wait_until


class DeliveryTest(ServiceTest):
    def regress(self, **keys):
        self.write_job(**keys)
        self.culprit = self.commit("Inline less", find_class=1.3)
        return self.hunt().stderr.decode()

    def retry(self):
        self.sql("UPDATE delivery SET retry_at = 0")
        self.follow()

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
        self.retry()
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

    def test_a_symbol_calls_nobody_in_a_chat(self):
        hook = self.web_server()
        self.costs["f<!here>"] = 300000
        good = self.commit("Add a function")
        self.commit("Slow it", **{"f<!here>": 1.3})
        self.write_job(webhook={"url": hook.url})
        self.hunt(good=good)
        self.assertIn("f&lt;!here&gt; is 30% slower", json.loads(hook.posts[0][2])["text"])


if __name__ == "__main__":
    unittest.main()
