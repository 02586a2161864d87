"""Sealing secrets, signing addresses and hashing passwords."""

from leafpost.infra.crypto.keyset import SealedValueError
from leafpost.infra.crypto.passwords import Passwords
from leafpost.infra.crypto.signer import Signer

__all__ = ["Passwords", "SealedValueError", "Signer"]
