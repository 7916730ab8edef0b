import pytest

from classlab import UserError
from classlab.study.compose import Request
from classlab.study.library import Library
from classlab.study.protocol import Protocol
from classlab.study.study import studies
from classlab.study.yaml_file import dump_yaml


@pytest.mark.parametrize("name", Library.installed().options("experiment"))
def test_every_experiment_composes_and_its_config_gives_it_again(one, tmp_path, name):
    study = one(f"+experiment={name}")
    assert study.name == name
    (tmp_path / "again.yaml").write_text(dump_yaml(study.config))
    again = one(tmp_path / "again.yaml")
    assert (again.recipes, again.datasets, again.protocol) == (study.recipes, study.datasets, study.protocol)


@pytest.mark.parametrize("name", ["polar_study", "robot_failures"])
def test_the_papers_experiments_state_claims(one, name):
    assert one(f"experiment={name}").claims


def test_no_arguments_mean_wine_and_the_default_suite(one):
    assert (one().name, list(one().datasets), one().recipes) == ("wine", ["wine"], {})


def test_a_selection_on_the_command_line_is_final(one):
    study = one("+experiment=polar_study", "method=scrc", "protocol=cv", "dataset=[leaf,wine]")
    assert (list(study.recipes), list(study.datasets)) == (["scrc"], ["leaf", "wine"])
    assert (study.protocol.kind, study.protocol.train_fractions) == ("cv", ())
    assert study.recipes["scrc"].steps["crc"]["residual"] == "plain"


def test_plus_adds_to_a_selection_and_tilde_takes_away(one):
    assert list(one("+experiment=leaf_scrc", "+method=svm", "~method.crc").recipes) == ["ecrc", "scrc", "svm"]


@pytest.mark.parametrize("plus", ["", "+", "++"])
def test_a_parameter_at_its_default_can_be_set_with_or_without_a_plus(one, plus):
    steps = one("method=crc", f"{plus}method.crc.crc.residual=plain").recipes["crc"].steps
    assert steps["crc"] == {"lam": "tune", "residual": "plain"}


def test_an_override_replaces_a_component_or_a_tuning_value_whole(one):
    study = one(
        "method=ssa_kl_knn",
        "method.ssa_kl_knn.ssa.n_stationary={tune:[2,3]}",
        "method.ssa_kl_knn.ssa.n_stationary={between:[1,4]}",
        "method.ssa_kl_knn.knn.distance={dtw:{window:0.1}}",
    )
    steps = study.recipes["ssa_kl_knn"].steps
    assert steps["ssa"] == {"n_stationary": {"between": [1, 4]}}
    assert steps["knn"]["distance"] == {"dtw": {"window": 0.1}}


def test_a_study_file_holds_what_it_lists_with_paths_relative_to_it(one, tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "defaults: [{method: [svm]}]\n"
        "dataset: {plants: {path: plants.csv, target: no, drop: [010, 1.10]}}\n"
        "method: {own: {minmax: {}, src: {lam: 1e-3}}}\n"
        "protocol: {kind: holdout, train_fraction: 0.7, repeats: 3}\n"
    )
    study = one(tmp_path / "mine.yaml")
    assert study.name == "mine"
    assert study.datasets == {
        "plants": {"path": str(tmp_path / "plants.csv"), "target": "no", "drop": ["010", "1.10"]}
    }
    assert list(study.recipes) == ["svm", "own"]
    assert study.recipes["own"].steps["src"] == {"lam": 0.001}
    assert study.protocol == Protocol("holdout", (0.7,), repeats=3)


def test_a_data_file_names_the_study_whatever_its_path_holds(one):
    study = one(path="~x/葉 (1), #2=a.csv", target="species")
    assert (study.name, list(study.datasets)) == ("葉 (1), #2=a", ["葉 (1), #2=a"])


def test_a_config_folder_adds_entries(one, tmp_path):
    (tmp_path / "method").mkdir()
    (tmp_path / "method/own.yaml").write_text("own: {lda: {}}")
    assert list(one("method=[own,crc]", dirs=[tmp_path]).recipes) == ["own", "crc"]


def test_a_value_from_the_environment_is_used_but_not_kept(one, monkeypatch):
    monkeypatch.setenv("SECRET", "hunter2")
    study = one({"dataset": {"a": {"path": "/${oc.env:SECRET}/a.csv"}}})
    assert study.datasets["a"]["path"] == "/hunter2/a.csv"
    assert "hunter2" not in dump_yaml(study.config)


def test_a_sweep_over_method_values_is_one_study(one):
    study = one(
        "method=[scrc,lda]",
        "-m",
        "method.scrc.spherical.alpha=range(1,3)",
        "method.scrc.crc.lam=choice(0.1,1)",
    )
    assert list(study.recipes) == [*(f"scrc alpha={a} lam={lam}" for a in (1, 2) for lam in (0.1, 1)), "lda"]
    assert study.recipes["scrc alpha=2 lam=0.1"].steps["crc"] == {"lam": 0.1}


def test_swept_groups_and_fractions_extend_the_axes(one):
    study = one("-m", "dataset=leaf,wine", "method=crc,svm", "protocol.train_fraction=0.4,0.8")
    assert (list(study.datasets), list(study.recipes)) == (["leaf", "wine"], ["crc", "svm"])
    assert study.protocol.train_fractions == (0.4, 0.8)


def test_any_other_swept_key_makes_siblings(composed):
    assert [(s.name, s.seed) for s in composed("-m", "seed=1,2")] == [("wine_seed=1", 1), ("wine_seed=2", 2)]


BOMB = "a: &a [1,1,1,1,1,1,1,1,1]\n" + "".join(
    f"{new}: &{new} [{f'*{old},' * 9}]\n" for old, new in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (BOMB, "limit of 50,000 values"),
        ("a: " + "[" * 5000, "limit of 32 levels"),
        ("a: &a [*a]", "limit of 32 levels"),
        ("#" * 2_000_000, "limit of 1,000,000 bytes"),
        ("seed: !!python/object/apply:os.getpid []", "is not allowed"),
        ("hydra: {callbacks: {a: {_target_: os.getpid}}}", "has no effect"),
        ("seed: 1\nseed: 2", "appears twice"),
        ("dataset:\n\ta: {}", "spaces, not tabs"),
        ("method: {a: {lda: {}}}", "names no data set"),
    ],
    ids=lambda text: text[:20],
)
def test_a_study_file_that_is_unsafe_or_wrong_is_refused(one, tmp_path, content, cause):
    (tmp_path / "bad.yaml").write_text(content)
    with pytest.raises(UserError, match=cause):
        one(tmp_path / "bad.yaml")


def test_the_name_of_a_study_of_many_data_sets_is_shortened():
    datasets = {f"a_long_name_{number}": {"path": "x.csv"} for number in range(30)}
    assert studies(Request({"dataset": datasets}))[0].name == "a_long_name_0_and_29_more"
