import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import yaml

from classlab import UserError
from classlab.contract.reader import LIMITS
from classlab.data import load, public

CONF = Path(__file__).parents[3] / "conf" / "dataset"
TABLE = "x,class\n1.5,a\n2.5,b\n"


def shipped(name):
    return load(name, yaml.safe_load((CONF / f"{name}.yaml").read_text(encoding="utf-8"))[name])


def size(data):
    return data.shape.n_cases, len(data.columns), data.shape.n_classes, data.n_train


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "wine": (178, 13, 3, None),
        "leaf": (340, 14, 30, None),
        "lp1": (88, 6, 4, None),
        "lp2": (47, 6, 5, None),
        "lp3": (47, 6, 4, None),
        "lp4": (117, 6, 3, None),
        "lp5": (164, 6, 5, None),
    }.items(),
)
def test_bundled_sets_need_no_data_folder(monkeypatch, name, expected):
    monkeypatch.delenv("CLASSLAB_DATA", raising=False)
    assert size(shipped(name)) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "glass": (214, 9, 6, None),
        "forest": (523, 27, 4, 198),
        "yale": (165, 1024, 15, None),
        "lung": (203, 1543, 5, None),
        "segment": (2310, 19, 7, None),
        "icub": (200, 60, 10, None),
        "basic_motions": (80, 6, 4, 40),
        "racket_sports": (303, 6, 4, 151),
        "japanese_vowels": (640, 12, 9, 270),
        "natops": (360, 24, 6, 180),
    }.items(),
)
def test_sets_in_the_data_folder(data_folder, name, expected):
    assert size(shipped(name)) == expected


def test_bundled_files_have_their_published_bytes(data_folder):
    sums = dict(line.split()[::-1] for line in (data_folder / "SHA256SUMS").read_text().splitlines())
    files = {path.relative_to(public.BUNDLED).as_posix(): path for path in public.BUNDLED.glob("*/*")}
    assert len(files) == 6
    for name, path in files.items():
        assert hashlib.sha256(path.read_bytes()).hexdigest() == (sums.get(name) or sums[f"./{name}"])


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder served on loopback, with an empty cache and no data folder."""
    (served := tmp_path / "served").mkdir()
    monkeypatch.setattr(public, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.delenv("CLASSLAB_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield served, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_file_is_downloaded_once_with_a_bar(site, tmp_path, capsys):
    served, url = site
    (served / "t.csv").write_text(TABLE)
    spec = {"file": "set/t.csv", "url": f"{url}/t.csv"}
    assert load("t", spec).files == (str(tmp_path / "cache/set/t.csv"),)
    printed = capsys.readouterr()
    assert ("Downloading t.csv" in printed.err, printed.out) == (True, "")
    (served / "t.csv").unlink()
    assert load("t", spec).y.tolist() == ["a", "b"]


def test_the_data_folder_comes_before_the_cache(site, tmp_path, monkeypatch):
    for folder in ("cache", "mine"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "t.csv").write_text(TABLE)
    monkeypatch.setenv("CLASSLAB_DATA", str(tmp_path / "mine"))
    assert load("t", {"file": "t.csv"}).files == (str(tmp_path / "mine/t.csv"),)


def test_files_and_folders_come_out_of_a_zip(site, tmp_path):
    served, url = site
    with zipfile.ZipFile(served / "all.zip", "w") as archive:
        for name in ("deep/train.csv", "../test.csv"):
            archive.writestr(name, TABLE)
    assert (
        load("t", {"file": "set/train.csv", "test_file": "set/test.csv", "url": f"{url}/all.zip"}).n_train
        == 2
    )
    public.locate(["whole"], f"{url}/all.zip")
    kept = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.csv"))
    assert kept == [
        "cache/set/test.csv",
        "cache/set/train.csv",
        "cache/whole/test.csv",
        "cache/whole/train.csv",
    ]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("t.csv", None, "404"),
        ("t.csv", "<!DOCTYPE html><p>Sign in", "web page"),
        ("t.zip", "not an archive", "BadZipFile"),
        pytest.param("t.csv", TABLE * 2000, "too large", id="too large"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_do(
    site, tmp_path, monkeypatch, name, content, reason
):
    served, url = site
    monkeypatch.setitem(LIMITS, "bytes", 20_000)
    if content:
        (served / name).write_text(content)
    with pytest.raises(UserError, match=reason) as refusal:
        load("t", {"file": "set/t.csv", "url": f"{url}/{name}"})
    assert all(
        part in str(refusal.value) for part in (url, str(tmp_path / "cache/set/t.csv"), "CLASSLAB_DATA")
    )
    assert not list((tmp_path / "cache/set").iterdir())


def test_a_download_stays_inside_the_cache(site):
    with pytest.raises(UserError, match="not a place inside"):
        load("t", {"file": "../t.csv", "url": f"{site[1]}/t.csv"})


def test_each_file_of_a_folder_is_fetched_by_its_name(site):
    served, url = site
    (served / "a b.csv").write_text(TABLE)
    (served / "test.csv").write_text(TABLE + "3.5,a\n")
    data = load("t", {"file": "set/a b.csv", "test_file": "set/test.csv", "url": f"{url}/"})
    assert (data.n_train, len(data.y)) == (2, 5)


@pytest.mark.parametrize("name", ["t.csv", "t.zip"])
def test_a_download_is_kept_only_if_it_has_the_published_hash(site, tmp_path, name):
    served, url = site

    def locate(text):
        (served / "t.csv").write_bytes(text.encode())
        with zipfile.ZipFile(served / "t.zip", "w") as archive:
            archive.write(served / "t.csv", "t.csv")
        return public.locate(["t.csv"], f"{url}/{name}", [hashlib.sha256(TABLE.encode()).hexdigest()])

    with pytest.raises(UserError, match="other data than was published"):
        locate(TABLE.replace("1.5", "1.6"))
    assert not list((tmp_path / "cache").iterdir())
    assert locate(TABLE.replace("\n", "\r\n"))[0].read_text() == TABLE


def test_shipped_sets_are_fetched_over_https():
    entries = [yaml.safe_load(path.read_text(encoding="utf-8"))[path.stem] for path in CONF.glob("*.yaml")]
    assert {entry["url"].partition(":")[0] for entry in entries if "url" in entry} == {"https"}


@pytest.mark.parametrize("ids", ["", "GENES\ts1\ts2\ts3\r\n"], ids=["one header row", "two"])
def test_the_lung_table_is_read_in_both_of_its_layouts(tmp_path, monkeypatch, ids):
    file = tmp_path / "lung_bhattacharjee_1543/bhattacharjee-2001_database.csv"
    file.parent.mkdir()
    file.write_bytes(f"{ids}\tAD\tAD\tNL\r\n31_at\t10\t2.5\t3\r\n32_at\t4\t5\t6\r\n".encode())
    monkeypatch.setenv("CLASSLAB_DATA", str(tmp_path))
    data = shipped("lung")
    assert (data.X.tolist(), data.y.tolist()) == ([[10, 4], [2.5, 5], [3, 6]], ["AD", "AD", "NL"])
    assert data.columns == ("31_at", "32_at")


@pytest.mark.parametrize(
    ("name", "published"),
    {"glass": "glass/*.data", "forest": "forest_type_mapping/*.csv", "yale": "yale/Yale.mat"}.items(),
)
def test_a_shipped_set_is_downloaded_only_as_it_was_published(data_folder, site, name, published):
    served, url = site
    entry = yaml.safe_load((CONF / f"{name}.yaml").read_text(encoding="utf-8"))[name]
    file = served / entry["url"].rpartition("/")[2]

    def download(suffix):
        contents = {path.name: path.read_bytes() + suffix for path in data_folder.glob(published)}
        if file.suffix == ".zip":
            with zipfile.ZipFile(file, "w") as archive:
                for member, content in contents.items():
                    archive.writestr(member, content)
        else:
            file.write_bytes(contents[file.name])
        return load(name, entry | {"url": f"{url}/{file.name}"})

    with pytest.raises(UserError, match="other data than was published"):
        download(b"0")
    assert len(download(b"").y) == {"glass": 214, "forest": 523, "yale": 165}[name]
