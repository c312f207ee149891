"""Running cnstudy's commands on a data folder of their own."""

import os
import subprocess
import sys
from pathlib import Path


def cnstudy(folder: Path, *arguments: object) -> str:
    environment = {
        **os.environ,
        "CNSTUDY_DATA_DIR": str(folder),
        "DATABASE_URL": "",
        "REDIS_URL": "",
    }
    command = [sys.executable, "-m", "cnstudy", *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout
