"""`classlab explain`, from the command to the page."""

import numpy as np
import pandas as pd

import classlab
from classlab.workflow import explain

AWKWARD = "=<script>alert(1)</script>"
STUDY = [
    "--data",
    "ward.csv",
    "--target",
    "kind",
    "method=[panel,majority]",
    "protocol=cv",
    "protocol.repeats=1",
]


def test_an_explanation_reaches_the_files_and_the_page_and_stays(main, tmp_path, capsys, monkeypatch, page):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(80, 3)), columns=["age", AWKWARD, "pulse"])
    frame["kind"] = np.where(frame[AWKWARD] + 0.3 * rng.normal(size=80) > 0.3, "sick", "well")
    frame.to_csv(tmp_path / "ward.csv", index=False)
    assert main(STUDY) == 0
    assert main(["explain", "results/ward", "--method", "panle"]) == 2
    assert "'panel'" in capsys.readouterr().err.splitlines()[-1]

    assert main(["explain", "results/ward", "--jobs", "2"]) == 0
    assert f"panel on ward clearly relies on {AWKWARD}." in capsys.readouterr().out
    folder = tmp_path / "results/ward"
    written = (folder / "importance.csv").read_text("utf-8")
    assert written.startswith("dataset,method,feature,importance,low,high,")
    assert written.splitlines()[1].startswith(f"ward,panel,'{AWKWARD},")

    monkeypatch.setattr(explain, "explanation_of", None)  # Nothing is fitted from here on.
    assert main(STUDY) == 0
    assert (folder / "importance.csv").read_text("utf-8") == written
    assert classlab.explain(folder)["feature"][0] == AWKWARD

    page.goto((folder / "report.html").as_uri())
    section = page.locator("#matters")
    assert [image.evaluate("i => i.naturalWidth > 0") for image in section.locator("img").all()] == [
        True,
        True,
    ]
    selected, odds = (
        table.locator("tbody tr").first.inner_text() for table in section.locator("table").all()
    )
    assert AWKWARD in selected
    assert "5 of 5" in selected
    assert "sick" in odds
    assert not page.errors
