from benchmarks.__main__ import BENCHMARKS, run
from benchmarks.scratch import ROOT


def test_make_bench_runs_every_script():
    files = (ROOT / "benchmarks").glob("[!_]*.py")
    scripts = {file.stem for file in files if '__name__ == "__main__"' in file.read_text()}
    assert scripts == {benchmark.script for benchmark in BENCHMARKS.values()}


def test_it_says_what_a_benchmark_lacks(monkeypatch):
    monkeypatch.delenv("CNSTUDY_PILOT_FILE", raising=False)
    outcome = run(BENCHMARKS["reliability"], quick=True)
    assert outcome.startswith("NOT RUN")
    assert "CNSTUDY_PILOT_FILE" in outcome
