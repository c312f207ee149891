"""The Celery app: Redis where REDIS_URL is set, or else a folder of messages."""

from celery import Celery
from django.conf import settings

app = Celery("cnstudy", include=["agents.tasks", "annotation.tasks"])
app.conf.update(
    # Runs wait on the network, and one copy of a local model can serve every thread.
    worker_pool="threads",
    worker_concurrency=4,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    accept_content=["json"],
    task_ignore_result=True,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
if settings.REDIS_URL:
    # A busy worker must not hold a message that an idle one could take.
    app.conf.update(broker_url=settings.REDIS_URL, worker_disable_prefetch=True)
    # No page may hang on a Redis that is silent. The sweep makes up for a lost message.
    app.conf.update(
        broker_transport_options={"socket_connect_timeout": 2, "socket_timeout": 3},
        task_publish_retry_policy={"max_retries": 1, "interval_start": 0, "interval_step": 0},
    )
else:
    queue_folder = settings.DATA_DIR / "queue"
    queue_folder.mkdir(exist_ok=True)
    app.conf.update(
        broker_url="filesystem://localhost/",
        broker_transport="cnstudy.serving.broker:Transport",
        broker_transport_options={
            "data_folder_in": str(queue_folder),
            "data_folder_out": str(queue_folder),
            # Each step waits for its message, so this adds to every iteration.
            "polling_interval": 0.02,
        },
    )
app.set_default()
