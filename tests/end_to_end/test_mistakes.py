import pytest


@pytest.fixture
def refusal(main, capsys, tmp_path):
    """What a wrong line prints."""

    def run(line):
        assert main(line.split()) == 2
        printed = capsys.readouterr()
        assert (printed.out, printed.err.count("\n"), list(tmp_path.iterdir())) == ("", 1, [])
        return printed.err

    return run


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("+experiment=leaf_srcc", "Did you mean 'leaf_scrc'"),
        ("method=scrcc", "Did you mean 'scrc'"),
        ("dataset=laef", "Did you mean 'leaf'"),
        ("+sede=1", "Did you mean 'seed'"),
        ("protocol.repaets=2", "Did you mean 'repeats'"),
        ("metric=acuracy", "Did you mean 'accuracy'"),
        ("method=crc method.crc.crc.lamb=1", "Did you mean 'lam'"),
        ("method=crc method.crc.crc.lam=-1", "must be a float in the range"),
        ("method={a:{minmx:{},lda:{}}}", "Did you mean 'minmax'"),
        ("method={a:{lda:{},minmax:{}}}", "after the classifier"),
        ("method={a:{minmax:{}}}", "has no classifier"),
        ("method={a:{knn:{distance:dtww}}}", "Did you mean 'dtw'"),
        ("dataset=lp1 method={a:{ssa:{},knn:{distance:kl}}}", "ssa gives series: add gaussian"),
        ("dataset=lp1 method=crc", "add channel_stats or"),
        ("method=crc method.crc.minmax.clip=tune", "no default grid"),
        ("method=crc method.crc.crc.lam=1,2", "Add -m"),
        ("protocol=fixed", "Add --test"),
        ("protocol=leave_one_group_out", "Add --group"),
        ("hydra.run.dir=x", "--out"),
        ("--data absent.csv", "no data file"),
        ("absent.yaml", "Check the path"),
        ("table.csv", "--data table.csv"),
        ("--jbos 2", "Did you mean '--jobs'"),
        ("lsit", "Did you mean 'list'"),
        ("describe scrcc", "Did you mean 'scrc'"),
        ("check crcc", "Did you mean 'crc'"),
        ("report results/nothing", "Run a study first"),
        ("predict absent.model new.csv", "classlab fit"),
        ("name=../elsewhere", "cannot name its folder"),
        ("method=crc -m method.crc.crc.lam=range(1,1000000000)", "limit of 10,000 combinations"),
    ],
)
def test_a_mistake_gets_one_message_with_its_remedy_and_leaves_nothing(refusal, line, advice):
    assert advice in refusal(line)


def test_a_method_that_would_not_fit_in_memory_is_refused_with_the_figure(cli, tmp_path):
    rows = (f"{n * 7919 % 100_003},{n * n % 99_991},{'ab'[n % 2]}\n" for n in range(200_000))
    (tmp_path / "tall.csv").write_text("x,z,y\n" + "".join(rows))
    assert "GB of memory" in cli("--data", "tall.csv", "--target", "y", "method=kcrc", status=2).stderr
