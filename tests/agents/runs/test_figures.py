from agents.models import Run
from agents.runs.reports.figures import page_document
from analysis.document import Document
from analysis.rendering import figures


def test_a_figure_is_drawn_once_and_again_when_it_would_differ(settings, tmp_path, monkeypatch):
    settings.DATA_DIR, drawn = tmp_path, []

    def render(*_):
        drawn.append(f"<svg>{len(drawn)}</svg>")
        return drawn[-1]

    def document(run, scores):
        return Document((figures.score_curves({"Clarity": [scores]}),), (), ())

    monkeypatch.setattr(figures, "render", render)
    monkeypatch.setattr("agents.runs.reports.figures.run_document", document)
    shown = [page_document(Run(pk=1), scores).summary[0] for scores in ([1, 2], [1, 2], [1, 3])]
    assert shown == [drawn[0], drawn[0], drawn[1]]
    assert len(list(tmp_path.glob("reports/run-1/*"))) == 1
    # Outside a page nothing is kept, since an export needs the drawing itself.
    assert document(None, [1, 3]).summary == (drawn[2],)
