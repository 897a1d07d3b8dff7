"""bisect doctor against a real SMTP server."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BISECT = os.environ.get("BISECT", str(SOURCE / "build" / "bisect"))
sys.path.insert(0, str(SOURCE / "tests" / "support"))
try:
    from servers import MailServer
except ImportError:
    print("skipped: python3-aiosmtpd is not installed")
    sys.exit(77)


class Doctor(unittest.TestCase):
    def check_mail(self, folder):
        command = [BISECT, "doctor", "job.json", "--json", "--state=state"]
        output = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True).stdout
        self.assertNotIn("hunter2", output)
        return next(c for c in json.loads(output)["checks"] if c["subject"] == "mail")

    def test_it_tries_the_login_and_sends_nothing(self):
        with tempfile.TemporaryDirectory() as folder:
            server = MailServer(Path(folder))
            server.start()
            self.addCleanup(server.close)
            Path(folder, "job.json").write_text(json.dumps({
                "name": "j", "metric": "size",
                "components": [{"name": "cc", "repo": "missing", "build": "make"}],
                "benchmarks": [{"name": "b", "build": "make"}],
                "mail": {"from": "ci@example.org", "to": "list@example.org", **server.settings},
            }))
            self.assertEqual(self.check_mail(folder)["status"], "ok")
            Path(server.settings["password_file"]).write_text("hunter2")
            self.assertIn("535", self.check_mail(folder)["detail"])
            self.assertEqual(server.deliveries, [])


unittest.main()
