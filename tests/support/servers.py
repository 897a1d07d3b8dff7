"""A real SMTP server and HTTP servers on loopback, with faults on demand."""

import email
import email.policy
import http.server
import logging
import socket
import ssl
import subprocess
import threading
import warnings

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

USER = "ci"
PASSWORD = "correct horse"

logging.getLogger("mail.log").disabled = logging.getLogger("asyncio").disabled = True


def parse(raw):
    return email.message_from_bytes(raw, policy=email.policy.default)


def make_certificate(folder):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
         "-nodes", "-days", "2", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
         "-out", certificate, "-keyout", key], check=True, capture_output=True)
    return certificate, key


class MailServer:
    """Keeps each delivery as (recipient, bytes). `tls` is "starttls", "smtps" or None."""

    def __init__(self, folder, tls="starttls", login=True):
        self.deliveries = []
        self.refusals = {}  # a recipient, "MAIL" or "DATA", and the reply to it
        self.refused = 0
        self.greeted_as = None
        self.filter = None  # given the bytes of a message, gives a refusal or None
        self.before_final_reply = None  # called with the connection
        self.controller = None
        self.options = {}
        # A port that is bound and not listening refuses connections, and no one else takes it.
        self.reserved = socket.socket()
        self.reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reserved.bind(("127.0.0.1", 0))
        self.port = self.reserved.getsockname()[1]
        scheme = "smtps" if tls == "smtps" else "smtp"
        self.settings = {"smtp": f"{scheme}://127.0.0.1:{self.port}"}
        if tls:
            certificate, key = make_certificate(folder)
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, key)
            self.settings["ca_file"] = str(certificate)
            self.options = ({"ssl_context": context} if tls == "smtps"
                            else {"tls_context": context, "require_starttls": login})
        if login:
            (folder / "password").write_text(PASSWORD + "\n")
            (folder / "password").chmod(0o600)
            self.settings.update(user=USER, password_file=str(folder / "password"))
            self.options.update(auth_required=True, authenticator=self.authenticate,
                                auth_require_tls=tls == "starttls")

    def start(self):
        warnings.filterwarnings("ignore", module="aiosmtpd")
        self.controller = Controller(self, hostname="127.0.0.1", port=self.port,
                                     server_hostname="mail.example.org", ready_timeout=60,
                                     **self.options)
        self.controller.start()

    def close(self):
        if self.controller:
            self.controller.stop()
        self.reserved.close()

    def recipients(self):
        return sorted(recipient for recipient, _ in self.deliveries)

    def messages(self, recipient):
        return [parse(raw) for to, raw in self.deliveries if to == recipient]

    def authenticate(self, server, session, envelope, mechanism, data):
        right = (data.login, data.password) == (USER.encode(), PASSWORD.encode())
        return AuthResult(success=right, handled=False)

    def reply_to(self, what):
        reply = self.refusals.get(what, "250 OK")
        self.refused += reply != "250 OK"
        return reply

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        self.greeted_as = session.host_name
        return self.reply_to("MAIL")

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.reply_to(address)

    async def handle_DATA(self, server, session, envelope):
        reply = (self.filter and self.filter(envelope.original_content)) or self.reply_to("DATA")
        if reply.startswith("250"):
            self.deliveries += [(to, envelope.original_content) for to in envelope.rcpt_tos]
        if self.before_final_reply:
            self.before_final_reply(server.transport)
        return reply


class HttpServer:
    """Hands each request to answer(method, path, headers, body), for (status, headers, bytes)."""

    def __init__(self, answer):
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers["Content-Length"] or 0))
                reply = answer(self.command, self.path, self.headers, body)
                if reply:
                    self.send_response(reply[0])
                    for name, value in {**reply[1], "Content-Length": len(reply[2])}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(reply[2])

            do_POST = do_PUT = do_PATCH = do_GET

            def log_message(self, *arguments):
                pass

        self.server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()


class WebServer(HttpServer):
    """Keeps each POST as (path, headers, bytes), and answers with `status` and `reply`.

    A PUT is kept likewise, and a GET gives back what was put, unless its path is in `redirections`.
    """

    def __init__(self):
        super().__init__(self.answer)
        self.posts = []
        self.redirections = {}
        self.status, self.reply = 200, b"ok"

    def answer(self, method, path, headers, body):
        if method != "GET":
            self.posts.append((path, headers, body))
            return self.status, {}, self.reply
        if path in self.redirections:
            return 302, {"Location": self.redirections[path]}, b""
        bodies = [kept for place, _, kept in self.posts if place == path]
        return (200, {}, bodies[-1]) if bodies else (404, {}, b"")
