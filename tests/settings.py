"""The product's settings on a throwaway data folder. DATABASE_URL still selects PostgreSQL."""

import atexit
import os
import shutil
import tempfile

os.environ["CNSTUDY_DATA_DIR"] = tempfile.mkdtemp(prefix="cnstudy-test-")
os.environ.pop("CNSTUDY_BASE_URL", None)
# Or every run that a test starts by its form would load the real weights.
os.environ["CNSTUDY_TOXICITY_GATE"] = "off"
# Tests run side by side, so a numerical library must not take every core.
for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(_variable, "1")
atexit.register(shutil.rmtree, os.environ["CNSTUDY_DATA_DIR"], ignore_errors=True)

from cnstudy.settings import *  # noqa: E402, F403
from cnstudy.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in production: threads cannot share an in-memory database safely.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    # It is thrown away, so it need not survive a power cut. Real processes keep the real setting.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

# Tests never send to a developer's own Redis.
REDIS_URL = ""
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client lists all static files before its first request.
WHITENOISE_AUTOREFRESH = True
