"""The buttons that a page shows without a menu being opened."""

import re


def main_buttons(page):
    return re.findall(r'class="button primary"[^>]*>([^<]*)<', page)


def buttons(page):
    """Of the row beside the title."""
    row = re.search(r'id="report-actions">(.*?)</div>', page, re.S)[1]
    return re.findall(r'class="button[^"]*"[^>]*>([^<]*)<', row)
