"""Where packages above this one can join in, without this one importing them."""

from django.dispatch import Signal

# Sent with `participant`, inside the transaction that deletes what they gave.
withdrawing = Signal()
# Sent with `study`, once its first opening is committed.
opened = Signal()
# Sent with `texts`. A receiver returns their Marks, by each text's primary key.
marks_wanted = Signal()
# Sent with `row`. A receiver returns the runs whose reports name it.
runs_wanted = Signal()
# A receiver returns whether any worker is running.
worker_wanted = Signal()
# Sent with `study`. A receiver returns the Actions that lead to a model as its judge.
judge_actions_wanted = Signal()
# Sent with `study`. A receiver returns the Writer of its texts, or None.
writer_wanted = Signal()
