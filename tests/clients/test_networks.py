import os

import pytest

large = pytest.mark.skipif(not os.environ.get("ZESIM_TEST_FULL"), reason="part of ./dev test --full")


@pytest.mark.parametrize(
    "name", ["resnet18", "minilm", "minilm-unfused", pytest.param("resnet50", marks=large)]
)
def test_a_network_with_its_real_weights_agrees_with_the_cpu(zesim, name):
    outcome = zesim.run_program("network.py", name, options=["--require", "npu", "--no-delegate"])
    assert outcome.status == 0, outcome.stderr
    # Without fp16 rounding the error would be near 1e-6.
    assert 1e-5 < float(outcome.stdout) < 0.01
    assert set(outcome.rules()) <= {"fp16-range"}


@pytest.mark.parametrize("name", ["resnet18", "minilm", pytest.param("resnet50", marks=large)])
def test_the_bits_are_the_same_on_any_number_of_clusters(zesim, name):
    outcome = zesim.run_program("clusters.py", name)
    assert outcome.status == 0, outcome.stderr
    digests = outcome.stdout.split()
    assert (len(digests), len(set(digests))) == (6, 1)
