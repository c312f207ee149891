"""Which tests run together, and which are repeated on PostgreSQL."""

from xdist.scheduler import LoadFileScheduling

# Importing torch or the providers' SDKs takes seconds, so one worker runs all that need them.
WITH_MODELS = (
    "tests/agents/kinds/claims/test_extraction.py",
    "tests/agents/kinds/safety/",
    "tests/agents/providers/",
    "tests/agents/runs/test_faults.py",
    "tests/agents/runs/test_money.py",
    "tests/agents/runs/test_real_providers.py",
)
# Those of their tests that use the database get the mark `postgresql`.
DIFFERENT_ON_POSTGRESQL = (
    # Locks and races.
    "tests/agents/runs/test_engine.py",
    "tests/agents/runs/test_limits.py",
    "tests/agents/runs/test_money.py",
    "tests/agents/runs/test_outages.py",
    "tests/agents/runs/test_stalls.py",
    "tests/annotation/allocation/",
    "tests/annotation/batches/",
    "tests/annotation/crowds/test_shares.py",
    "tests/annotation/studies/scales/test_drafting.py",
    "tests/annotation/outages/",
    "tests/annotation/worker/",
    "tests/cnstudy/admin/test_accounts.py",
    "tests/cnstudy/admin/test_members.py",
    "tests/cnstudy/test_outages.py",
    # Plain SQL, bulk writes and sums of large numbers.
    "tests/annotation/admin/test_large_imports.py",
    "tests/annotation/imports/scales/test_round_trip.py",
    "tests/annotation/imports/test_judgments.py",
    "tests/annotation/imports/test_storing.py",
    "tests/annotation/judging/",
    "tests/annotation/pay/test_sheet.py",
    "tests/annotation/reports/test_report_cache.py",
    # Constraints, the order of rows, and what a column can hold.
    "tests/agents/kinds/refinement/test_race.py",
    "tests/agents/library/test_evidence.py",
    "tests/annotation/imports/test_claims_and_pairs.py",
    "tests/annotation/imports/test_updates.py",
    "tests/annotation/imports/test_texts.py",
    "tests/annotation/studies/",
    "tests/annotation/test_exports.py",
    "tests/cnstudy/api/",
    "tests/cnstudy/limits/",
    "tests/cnstudy/test_judgments_that_count.py",
    # Stored data. The released lab also has every kind of run, with its reports.
    "tests/cnstudy/test_migrations.py",
    "tests/cnstudy/test_backups.py",
    "tests/release/",
)


class Scheduler(LoadFileScheduling):
    """A file at a time, in the order collected."""

    def _split_scope(self, nodeid):
        return "models" if nodeid.startswith(WITH_MODELS) else super()._split_scope(nodeid)
