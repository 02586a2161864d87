"""Sealing secrets, signing addresses and hashing passwords."""

from leafpost.infra.crypto.keyring import Keyring, SealedValueError
from leafpost.infra.crypto.passwords import Passwords
from leafpost.infra.crypto.signer import Signer

__all__ = ["Keyring", "Passwords", "SealedValueError", "Signer"]
