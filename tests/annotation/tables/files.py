"""Small files, written without the code under test."""

import csv
import io
import json

from openpyxl import Workbook


def csv_file(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def json_lines_file(rows):
    header, *rest = rows
    return "".join(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rest).encode()


def xlsx_file(rows, **other_sheets):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for title, sheet_rows in other_sheets.items():
        sheet = book.create_sheet(title)
        for row in sheet_rows:
            sheet.append(row)
    return saved(book)


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
