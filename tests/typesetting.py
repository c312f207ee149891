"""LaTeX tables compiled by pdflatex, in a plain article with the packages that they name."""

import re
import shutil
import subprocess

from tests.requirements import require


def pdf_text(file):
    require(shutil.which("pdftotext"), "pdftotext is not on the PATH")
    done = subprocess.run(["pdftotext", "-layout", file, "-"], capture_output=True, check=True)
    return done.stdout.decode()


def typeset(tables, folder):
    """The words of the PDF. Nothing may be missing, or reach beyond its column or page."""
    require(shutil.which("pdflatex"), "pdflatex is not on the PATH")
    packages = {table.splitlines()[0].removeprefix("% Needs ") for table in tables}
    # Without lmodern, the first run would spend its time making bitmap fonts.
    head = [r"\documentclass{article}\usepackage{lmodern}", *sorted(packages), r"\begin{document}"]
    source = "\n".join([*head, "\\clearpage\n".join(tables), r"\end{document}"])
    (folder / "tables.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "tables.tex"]
    # A longtable has its final widths only on the second run.
    for _ in range(2):
        done = subprocess.run(command, cwd=folder, capture_output=True)
    log = (folder / "tables.log").read_text("latin-1")
    faults = re.findall(r"^(?:!|Overfull|Missing character|.*Float too large).*\n.*", log, re.M)
    assert not faults, faults
    assert done.returncode == 0
    return pdf_text(folder / "tables.pdf")
