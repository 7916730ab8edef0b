import sys
from types import SimpleNamespace

import joblib
import pytest

from classlab.contract import Facts
from classlab.execute.compiling import load_kernels

KERNEL = """
from classlab.contract.compiled import kernel

@kernel("float64(float64)")
def double(x):
    return {}
"""


@pytest.fixture
def method_with(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def make(**results):
        for module, result in results.items():
            (tmp_path / f"{module}.py").write_text(KERNEL.format(result))
        return SimpleNamespace(walk=lambda: [SimpleNamespace(facts=Facts(kernels=tuple(results)))])

    return make


@pytest.mark.skipif(sys.platform != "linux" or joblib.cpu_count() < 2, reason="needs forks and two cores")
def test_other_processes_compile_and_this_one_reads_the_cache(method_with):
    load_kernels([method_with(by_sum="x + x", by_product="2 * x")], at_once=True)
    for module in ("by_sum", "by_product"):
        double = sys.modules[module].double
        assert double(2.0) == 4
        assert double.stats.cache_hits
        assert not double.stats.cache_misses


def test_a_kernel_that_does_not_compile_gives_its_own_error(method_with):
    with pytest.raises(Exception, match="undefined_name"):
        load_kernels([method_with(sound="2 * x", broken="undefined_name")], at_once=True)
