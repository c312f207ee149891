"""Taking a withdrawn annotator's words out of every run that was given them."""

import json
import re
from collections.abc import Collection, Sequence

from agents.models import Call, Quote, Run
from agents.roles.prompts import TEMPLATES
from agents.roles.refining.human_feedback import COMMENT_TAG, ERASED, copies, erase_comments
from agents.runs.lease import revoked
from annotation.models import Participant

# Only this role is given comments, and a rewrite that quotes one is never used.
ROLE = "manager"


def erase_comments_of(participant: Participant) -> None:
    """Inside the transaction of their withdrawal."""
    quotes = Quote.objects.filter(participant=participant)
    affected = Run.objects.filter(pk__in=quotes.values("generator__run")).order_by("pk")
    # A reply is saved under the same lock, so each call is erased either here or on landing.
    runs = list(affected.select_for_update(no_key=True).values_list("pk", flat=True))
    quotes.delete()
    for run_id in runs:
        # Its holder has the words in memory. The sweep gives it another, which reads them afresh.
        Run.objects.filter(pk=run_id, status__in=Run.ACTIVE).update(**revoked())
        keep = _numbers_left(run_id)
        calls = Call.objects.filter(run=run_id, role=ROLE).only("user", "reply", "problem")
        changed = [call for call in calls if _erase(call, keep, drop_reply=bool(call.problem))]
        Call.objects.bulk_update(changed, ["user", "reply", "problem"], batch_size=100)


def erase_on_landing(run_id: int, calls: Sequence[Call]) -> None:
    """For calls that are about to be saved, and may have been in flight at a withdrawal."""
    if quoting := [call for call in calls if call.role == ROLE and COMMENT_TAG.search(call.user)]:
        keep = _numbers_left(run_id)
        for call in quoting:
            _erase(call, keep, drop_reply=True)


def erase_on_rejection(run_id: int, key: str) -> None:
    """For a reply that was saved before a withdrawal, and found invalid after it."""
    for call in Call.objects.filter(run=run_id, key=key, role=ROLE, user__contains=ERASED):
        call.reply, call.problem = ERASED, call.problem.partition(":")[0]
        call.save(update_fields=["reply", "problem"])


def _numbers_left(run_id: int) -> set[int]:
    return set(Quote.objects.filter(generator__run=run_id).values_list("number", flat=True))


def _erase(call: Call, keep: Collection[int], drop_reply: bool) -> bool:
    """True if it held any of their words. `drop_reply` drops the reply whatever it says."""
    call.user, words = erase_comments(call.user, keep)
    if not words:
        return False
    if drop_reply or copies(_unescaped(call.reply), words):
        call.reply = ERASED
    # A format error quotes the reply, and the next attempt's prompt ends with that error.
    call.problem = call.problem.partition(":")[0]
    task, _, last = call.user.rpartition("\n\n")
    if last.startswith(TEMPLATES["retry"].partition("$")[0]):
        call.user = f"{task}\n\n{ERASED}"
    return True


def _unescaped(reply: str) -> str:
    """JSON may spell a letter as a code, or a space as a line break."""
    return re.sub(r'\\u[0-9a-fA-F]{4}|\\[nrt"\\]', lambda code: json.loads(f'"{code[0]}"'), reply)
