"""Permissions that many pages and buttons name."""

ADD_RUN, VIEW_RUN = "agents.add_run", "agents.view_run"
ADD_STUDY, VIEW_STUDY = "annotation.add_study", "annotation.view_study"
# For persona material, refined prompts and raw calls.
SENSITIVE = "agents.view_sensitive"
