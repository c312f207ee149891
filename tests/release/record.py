"""Records a release in a new folder here, with that release's own code.

    git worktree add ../released COMMIT
    python -m tests.release.record ../released postgres://user@host/an_empty_database

It needs the models extra, for the claim extraction, and `pg_dump`. First extend `lab.py` and
`recording.py` with what the release has added.
"""

import argparse
import multiprocessing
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
    folder = Path(__file__).with_name(commit)
    folder.mkdir()
    # Django takes its database once, so each needs a process. The empty address is SQLite's.
    for url in ("", options.postgres_url):
        process = multiprocessing.Process(target=record_on, args=[url, checkout, folder])
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(f"The recording failed. Delete {folder} before you try again.")


def record_on(database_url, checkout, folder):
    # These tests are imported already. From here on, the product comes from the checkout.
    sys.path.insert(0, str(checkout))
    sys.dont_write_bytecode = True
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(
            CNSTUDY_BASE_URL="",
            CNSTUDY_DATA_DIR=scratch,
            DATABASE_URL=database_url,
            DJANGO_SETTINGS_MODULE="cnstudy.settings",
            REDIS_URL="",
        )
        Path(scratch, "secret_key").write_text("no secret: this key is for the release tests")

        import django

        import cnstudy

        assert Path(cnstudy.__file__).is_relative_to(checkout)
        django.setup()

        from tests.release import recording

        record = recording.on_postgresql if database_url else recording.on_sqlite
        record(folder, Path(scratch))


if __name__ == "__main__":
    main()
