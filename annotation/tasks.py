"""The worker's side of a study's report."""

from celery import shared_task

from annotation.reports.building import BUILD_TASK, build_in_thread


@shared_task(name=BUILD_TASK)
def build_report(study_id: int) -> None:
    build_in_thread(study_id, on_worker=True)
