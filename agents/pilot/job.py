"""Pilot generation as a kind of run."""

from agents.pilot import steps
from agents.runs.jobs import Job

JOB = Job(steps.step, steps.progress, label="Pilot texts")
