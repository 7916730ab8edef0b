import re
import time

from playwright.sync_api import expect


def test_a_server_that_was_unreachable_is_caught_up_later(cli, start, port, tmp_path, runs_of, mlflow_of):
    env = {"MLFLOW_TRACKING_URI": (uri := f"http://127.0.0.1:{port}")}
    assert "Nothing is lost" in cli("method=lda", "name=missed", env=env).stderr
    start(
        "mlflow",
        "server",
        "--backend-store-uri",
        "sqlite:///team.db",
        "--workers",
        1,
        "--port",
        port,
        port=port,
    )
    assert "warning" not in cli("method=knn", env=env).stderr
    [missed], [later] = runs_of(uri, "missed"), runs_of(uri, "wine")
    assert [run.data.params["method"] for run in (missed, later)] == ["lda", "knn"]
    assert "report.html" in {file.path for file in mlflow_of(uri).list_artifacts(missed.info.run_id)}
    assert not (tmp_path / "results/mlflow.db").exists()


def test_the_ui_rebuilds_a_missing_store_and_its_link_leads_to_scores_runs_and_the_report(
    cli, start, port, tmp_path, page
):
    cli("method=scrc", "-m", "method.scrc.spherical.alpha=0.5,1.5", "method.scrc.crc.lam=0.1", "name=<i>$x$")
    (tmp_path / "results/mlflow.db").unlink()
    ui = start("classlab", "ui", "--port", port, port=port)
    while not (said := re.search(r"MLflow is at (\S+)", ui.said())):
        assert ui.poll() is None, ui.said()
        time.sleep(0.1)
    here = (f"http://127.0.0.1:{port}", "blob:")
    page.route(lambda url: not url.startswith(here), lambda route: route.abort())
    page.goto(said[1])
    expect(page.get_by_text("scrc alpha=1.5")).to_be_visible(timeout=60_000)
    expect(page.get_by_text("<i>$x$").first).to_be_visible()
    expect(page.get_by_role("gridcell").filter(has_text=re.compile(r"^0\.\d+")).first).to_be_in_viewport()

    page.get_by_text("scrc alpha=1.5").click()
    expect(page.get_by_text(re.compile(r"accuracy \d+\.\d%"))).to_be_in_viewport(timeout=60_000)
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("report.html").first.click()
    report = page.frame_locator("iframe")
    report.get_by_role("link", name="How it errs").click()
    expect(report.get_by_role("heading", name="How it errs", exact=True)).to_be_in_viewport()

    page.goto(said[1])
    expect(page.get_by_text("scrc alpha=0.5")).to_be_visible(timeout=60_000)
    page.locator(".ag-header-select-all input").first.check()
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_text("Comparing 2 Runs")).to_be_visible(timeout=60_000)
    expect(page.get_by_role("row").filter(has_text="spherical.alpha").first).to_contain_text("1.5")
