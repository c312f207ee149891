"""Reading a running study's pages."""

import re

from django.urls import reverse
from django.utils.html import strip_tags


def address(study, name, *more):
    return reverse(f"admin:study_{name}", args=[study.pk, *more])


def table(page, name):
    """Each row's numbers, by its heading."""
    body = re.search(rf'id="{name}".*?<tbody>(.*?)</tbody>', page, re.S)[1]
    rows = (re.findall(r"<t[hd].*?</t[hd]>", row, re.S) for row in body.split("</tr>")[:-1])
    return {strip_tags(head): [int(strip_tags(cell)) for cell in cells] for head, *cells in rows}
