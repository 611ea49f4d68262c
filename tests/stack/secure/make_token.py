"""Writes a new secret for the broker, and a token signed with it, into ./data."""

import base64
import hmac
import secrets
from pathlib import Path


def encoded(part: bytes) -> bytes:
    return base64.urlsafe_b64encode(part).rstrip(b"=")


secret = secrets.token_bytes(32)
claims = encoded(b'{"alg":"HS256"}') + b"." + encoded(b'{"sub":"admin"}')
Path("data/secret").write_bytes(secret)
Path("data/token").write_bytes(claims + b"." + encoded(hmac.digest(secret, claims, "sha256")))
