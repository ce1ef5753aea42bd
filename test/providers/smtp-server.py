"""An aiosmtpd server with three ports: STARTTLS, TLS with only AUTH LOGIN, and no TLS.

It prints each message as Python's own parser reads it. A subject can have it hang up or refuse.
"""

import asyncio
import email
import email.policy
import json
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session

certificate, key, password = sys.argv[1:]


def authenticate(
    _server: SMTP, _session: Session, _envelope: Envelope, _method: str, given: LoginPassword
) -> AuthResult:
    return AuthResult(success=given == (b"robot@example.org", password.encode()), handled=False)


class Mailbox:
    async def handle_RCPT(
        self,
        _server: SMTP,
        _session: Session,
        envelope: Envelope,
        address: str,
        _options: list[str],
    ) -> str:
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server: SMTP, _session: Session, envelope: Envelope) -> str:
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        if message["Subject"] == "refuse":
            return "554 Refused"
        files = {
            part.get_filename(): part.get_payload(decode=True).decode()
            for part in message.iter_attachments()
        }
        read = [envelope.rcpt_tos, message["Subject"], message.get_body().get_content(), files]
        print("got", json.dumps(read, ensure_ascii=False), flush=True)
        if message["Subject"] == "hang up":
            server.transport.abort()
        return "250 OK"


async def main() -> None:
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    listen = asyncio.get_running_loop().create_server

    def smtp(**options: object) -> SMTP:
        return SMTP(Mailbox(), hostname="localhost", authenticator=authenticate, **options)

    servers = [
        await listen(
            lambda: smtp(tls_context=tls, require_starttls=True, auth_required=True), "127.0.0.1", 0
        ),
        await listen(
            lambda: smtp(auth_require_tls=False, auth_exclude_mechanism=["PLAIN"]),
            "127.0.0.1",
            0,
            ssl=tls,
        ),
        await listen(lambda: smtp(auth_require_tls=False), "127.0.0.1", 0),
    ]
    print("ports", *(server.sockets[0].getsockname()[1] for server in servers), "ready", flush=True)
    await asyncio.Event().wait()


asyncio.run(main())
