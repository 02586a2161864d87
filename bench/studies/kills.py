"""`python -m bench.studies.kills sqlite|postgresql [KILLS [SEED]]` fails if a write is lost."""

import sys
import tempfile
from pathlib import Path

from tests.support.crashes import survive
from tests.support.databases import empty_database


def main(kind: str, kills: str = "200", seed: str = "1") -> None:
    with tempfile.TemporaryDirectory() as folder, empty_database(kind) as url:
        acknowledged = survive(int(kills), int(seed), Path(folder), url)
    print(f"Nothing lost in {kills} kills:", ", ".join(f"{n:,} {what}" for what, n in acknowledged.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
