"""Encrypts the sources' logins. Nothing else is encrypted, so a lost key loses nothing else."""

import json
import secrets
from base64 import urlsafe_b64encode
from hashlib import sha256
from typing import Any, TypeAlias

from cryptography.fernet import Fernet, InvalidToken
from sqlalchemy import make_url

from hypersdi.errors import MissingKeyError, SettingsError
from hypersdi.private_files import locked, write_private
from hypersdi.settings import Settings

CIPHERTEXT = "encrypted"

Values: TypeAlias = dict[str, Any]


def is_encrypted(stored: Values) -> bool:
    return CIPHERTEXT in stored


class Keyring:
    """The setting `secret_key` and the lines of the home's key file. All of them decrypt.

    Machines that share PostgreSQL need not share a home. There, a key of the file encrypts only
    if the stored logins have it too, so that no machine starts on a key that the others lack.
    """

    def __init__(self, settings: Settings) -> None:
        self.file = settings.home / "secret.key"
        self._setting = (settings.secret_key or "").strip()
        is_shared = make_url(settings.database).drivername != "sqlite"
        self.is_file_shared = is_shared and not self._setting
        """Whether other machines may need a copy of the file."""
        self.place = "the setting secret_key" if self._setting else str(self.file)

    def encrypt(self, values: Values, beside: Values | None = None) -> Values:
        """Returns a login as it is stored. The key file is made when it is first needed.

        `beside` is an encrypted login of the same database, if that has any.
        """
        if not values:
            return values
        cipher = _cipher(self._key_beside(beside))
        return {CIPHERTEXT: cipher.encrypt(json.dumps(values).encode()).decode()}

    def decrypt(self, stored: Values) -> Values:
        if not is_encrypted(stored):
            return stored
        for key in self._keys():
            values = _decrypted(stored, key)
            if values:
                return values
        raise MissingKeyError

    def can_read(self, stored: Values) -> bool:
        return not is_encrypted(stored) or any(_decrypted(stored, key) for key in self._keys())

    def is_outdated(self, stored: Values) -> bool:
        """Tells whether a login is plain, or has a key that another has taken over from."""
        if not is_encrypted(stored):
            return bool(stored)
        if self.is_file_shared or not self.can_read(stored):
            return False
        return not _decrypted(stored, self._keys()[0])

    def converted(self, stored: Values, beside: Values | None = None) -> Values:
        """Encrypts an outdated login anew, and returns any other as it is."""
        return self.encrypt(self.decrypt(stored), beside) if self.is_outdated(stored) else stored

    def _key_beside(self, stored: Values | None) -> str:
        if not (self.is_file_shared and stored and is_encrypted(stored)):
            return self._setting or self._first_file_key()
        for key in self._keys():
            if _decrypted(stored, key):
                return key
        raise SettingsError(
            "this machine lacks the key to the secrets in the database; copy secret.key or the "
            "setting secret_key from the machine that has it, or if it is lost, give every "
            "machine the same new secret_key"
        )

    def _keys(self) -> list[str]:
        """Reads the file anew, so that a running server notices a key that is made or put back."""
        try:
            keys = self._file_keys()
        except OSError:
            keys = []
        return [self._setting, *keys] if self._setting else keys

    def _file_keys(self) -> list[str]:
        if not self.file.exists():
            return []
        return self.file.read_text(encoding="utf-8-sig", errors="replace").split()

    def _first_file_key(self) -> str:
        try:
            if not self._file_keys():
                with locked(self.file.parent):
                    if not self._file_keys():
                        write_private(self.file, secrets.token_urlsafe(32) + "\n")
            return self._file_keys()[0]
        except OSError as error:
            raise SettingsError(f"cannot use the key {self.file}: {error.strerror}") from None


def _cipher(key: str) -> Fernet:
    # Keys are long random texts and no passwords, so a fast hash is enough.
    return Fernet(urlsafe_b64encode(sha256(key.encode(errors="replace")).digest()))


def _decrypted(stored: Values, key: str) -> Values | None:
    try:
        return dict(json.loads(_cipher(key).decrypt(stored[CIPHERTEXT])))
    except InvalidToken:
        return None
