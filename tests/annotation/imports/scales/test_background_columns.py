import pytest

from annotation.imports.scales.importing import import_responses
from annotation.reports.background import background_frame
from annotation.reports.background.answers import MAX_IMPORTED_ANSWERS


@pytest.mark.parametrize("beyond", [0, 1])
def test_the_import_warns_of_just_those_that_a_report_leaves_out(db, beyond):
    rows = [
        f"p{n},c,{['control', 'facts'][n % 2]},{n},{20 + n % (MAX_IMPORTED_ANSWERS + beyond)}"
        for n in range(40)
    ]
    content = "\n".join(["participant,claim,condition,after,background: age", *rows])
    result = import_responses(content.encode(), "responses.csv", "old")
    assert sum("'age' has 13 different answers" in line for line in result.warnings) == beyond
    assert background_frame(result.study).empty == bool(beyond)
