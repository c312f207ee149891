"""Records a release in a new folder here, with that release's own code.

    git worktree add ../released COMMIT
    python -m tests.release.record ../released postgres://user@host/an_empty_database

It needs the models extra, for the claim extraction, and `pg_dump`. First extend `lab.py` and
`recording.py` with what the release has added.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("postgres_url")
    options = parser.parse_args()
    checkout = options.checkout.resolve()
    commit = subprocess.check_output(["git", "-C", checkout, "rev-parse", "HEAD"], text=True)[:7]

    # These tests are imported already. From here on, the product comes from the checkout.
    sys.path.insert(0, str(checkout))
    sys.dont_write_bytecode = True
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("DATABASE_URL", "REDIS_URL", "CNSTUDY_BASE_URL"):
            os.environ.pop(name, None)
        os.environ.update(CNSTUDY_DATA_DIR=scratch, DJANGO_SETTINGS_MODULE="cnstudy.settings")
        Path(scratch, "secret_key").write_text("no secret: this key is for the release tests")

        import django

        import cnstudy

        assert Path(cnstudy.__file__).is_relative_to(checkout)
        django.setup()

        from tests.release.recording import record

        record(Path(__file__).with_name(commit), Path(scratch), checkout, options.postgres_url)


if __name__ == "__main__":
    main()
