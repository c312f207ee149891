import re

from django.urls import reverse


def url(row, page):
    opts = row._meta
    arguments = [] if page == "changelist" else [row.pk]
    return reverse(f"admin:{opts.app_label}_{opts.model_name}_{page}", args=arguments)


def link_to(row):
    return f'<a href="{reverse(f"admin:{row._meta.model_name}", args=[row.pk])}">{row}</a>'


def confirmation(page):
    """What the button that goes ahead sends."""
    return {"confirmed": re.search(r'name="confirmed" value="([^"]+)"', page)[1]}
