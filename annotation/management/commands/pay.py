from typing import Any

from django.core.management.base import CommandParser

from analysis.phrases import count
from annotation.errors import InputError
from annotation.exports.pay import pay_columns, pay_rows
from annotation.management.files import ExportCommand
from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.models.scales.words import words_of
from annotation.pay import ledger
from annotation.pay.amounts import RATE, typed_rate
from annotation.pay.sheet import BONUS_LISTS, LISTS, PaySheet, pay_sheet
from annotation.pay.summary import summary


class Command(StudyCommand, ExportCommand):
    help = "Export what each annotator is owed, or print a list to paste into Prolific."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--hourly-rate", metavar="AMOUNT", help=f"what a top-up is to reach [{RATE}]"
        )
        parser.add_argument("--prolific-ids", action="store_true", help="add ids and codes")
        parser.add_argument("--list", choices=LISTS, help="print this list in place of the table")
        parser.add_argument(
            "--mark-paid", action="store_true", help="leave these bonuses out of later lists"
        )

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        if options["mark_paid"] and options["list"] not in BONUS_LISTS:
            raise InputError("--mark-paid needs --list part_pay or --list top_up.")
        if options["list"] and options["output"]:
            raise InputError("--output is for the table. To save a list, end with: > FILE")
        sheet = pay_sheet(study, typed_rate(options["hourly_rate"]))
        if options["list"]:
            self.print_list(sheet, options["list"], options["mark_paid"])
        else:
            columns = pay_columns(study, options["prolific_ids"])
            self.export(columns, pay_rows(sheet, columns), options["output"])
            self.note("\n".join(summary(sheet)))

    def print_list(self, sheet: PaySheet, name: str, mark_paid: bool) -> None:
        sheet.require_list(name)
        lines = sheet.lines(name)
        for line in lines:
            self.stdout.write(line)
        self.stdout.flush()
        if mark_paid:
            ledger.mark_paid(sheet.study, name, ledger.amounts_in(sheet, name), sheet.last_bonus)
            self.note(f"Marked as paid: {count(len(lines), 'line')}. The pay page can undo that.")
        elif lines and name in BONUS_LISTS:
            self.note("Pasting a list twice pays twice. With --mark-paid, later lists omit these.")
        if missing := len(sheet.due(name)) - len(lines):
            people = count(missing, words_of(sheet.study).person)
            self.note(f"Left out, since their id is deleted: {people}.")
