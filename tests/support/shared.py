"""Public test files live beside the checkout, never in it."""

from pathlib import Path

SHARED = Path(__file__).resolve().parents[3] / "shared"
