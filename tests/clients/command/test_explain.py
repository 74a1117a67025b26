import json

import numpy as np
import pytest

from support.networks import minilm, upscaler
from support.one_op import relu
from support.pages import Page

OLD = ("--driver", "1.13.0")


def test_a_refusal_names_the_layer_and_does_the_arithmetic(zesim, saved):
    outcome = zesim("explain", saved(upscaler()[0]), *OLD)
    assert outcome.status == 1
    assert "Layer 'upscale'" in outcome.stdout
    assert (
        "23 rows is prime, so the only cut that fits is 23 pieces of 1 row, and 1 row cannot go to 4 clusters"
        in outcome.stdout
    )


@pytest.mark.parametrize("shape", [(1024, 23, 80), (400, 23, 40), (1024, 7, 80), (2304, 26, 50)])
def test_each_remedy_works_and_none_nearer_does(zesim, saved, shape):
    def status(change, value):
        size = dict(zip(("channels", "height", "width"), shape, strict=True))
        machine = {"--driver": "1.13.0"}
        if change in size:
            size[change] = value
        else:
            machine[f"--{change}"] = value
        return zesim(
            "explain", saved(upscaler(**size)[0]), *(x for pair in machine.items() for x in pair)
        ).status

    [refusal] = json.loads(zesim("explain", saved(upscaler(*shape)[0]), *OLD, "--json").stdout)["refusals"]
    assert {remedy["change"] for remedy in refusal["remedies"]} == {"height", "channels", "tiles", "driver"}
    for remedy in refusal["remedies"]:
        change, value = remedy["change"], remedy["to"]
        assert status(change, value if change == "driver" else int(value)) == 0, remedy
        if change != "driver":
            start, step = {"channels": (shape[0], 4), "height": (shape[1], 1), "tiles": (4, 1)}[change]
            assert status(change, int(value) + (step if int(value) < start else -step)) == 1, remedy


def test_what_the_rules_do_not_cover_is_marked_and_the_rest_fits(zesim, saved):
    path = saved(minilm()[0])
    plan = json.loads(zesim("explain", path, "--json").stdout)
    others = [layer["ops"] for layer in plan["layers"] if not layer["modelled"]]
    assert others == ["Gather"] + ["ScaledDotProductAttention"] * 6
    assert all(
        0 < layer["peak_bytes"] <= plan["budget"] for layer in plan["layers"] if "MatMul" in layer["ops"]
    )
    outcome = zesim("explain", path)
    assert (outcome.status, outcome.stdout.count(" not modelled ")) == (0, 7)


def test_the_page_stands_alone_draws_halos_and_keeps_names_as_text(zesim, saved, tmp_path):
    name = '<script>alert(1)</script> & "</title>"'
    path = saved(upscaler(name=name)[0])
    for options in ((), OLD):
        zesim("explain", path, *options, "--html", tmp_path / "plan.html")
        page = Page((tmp_path / "plan.html").read_text())
        assert name in page.texts
        assert not any(tag in ("script", "link", "img") for tag, _ in page.elements)
        assert all(attributes.get("href", "#").startswith("#") for _, attributes in page.elements)
        assert page.rectangles("halo") == 3
        # 23 pieces leave 3 clusters each without a row, and the chart has one bar.
        assert page.rectangles("bad") == (23 * 3 + 1 if options else 0)


def test_the_page_leads_with_the_verdict_and_folds_most_layers(zesim, saved, tmp_path):
    zesim("explain", saved(minilm()[0]), "--html", tmp_path / "plan.html")
    tags = [
        attributes.get("class", tag)
        for tag, attributes in Page((tmp_path / "plan.html").read_text()).elements
    ]
    assert tags.index("verdict") < tags.index("card") < tags.index("details") < tags.index("tr")
    assert (tags.count("card") <= 8, tags.count("tr") > 100) == (True, True)
    assert zesim("explain", saved(relu(np.int32)), "--html", tmp_path / "plan.html").status == 1
    assert "Layer 'it' (ReLU-1) is given i32" in "".join(Page((tmp_path / "plan.html").read_text()).texts)


def test_a_model_saved_on_windows_gives_the_same_plan(zesim, saved):
    path = saved(upscaler()[0])
    clean = zesim("explain", path).stdout
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert zesim("explain", path).stdout == clean != ""


def test_bad_input_names_its_cause(zesim, saved, tmp_path):
    def complaint(*arguments):
        outcome = zesim("explain", *arguments)
        assert (outcome.status, outcome.stdout) == (2, "")
        return outcome.stderr

    path = saved(upscaler()[0])
    assert "allows 1 to 6" in complaint(path, "--tiles", "7")
    assert "allows 1 to 2" in complaint(path, "--tiles", "0", "--device", "3720")
    assert "needs 1.28.0 or later" in complaint(path, "--device", "panther-lake", *OLD)
    assert "No such file" in complaint(tmp_path / "other.xml")
    assert "Is a directory" in complaint(tmp_path)
    assert "No such file" in complaint(path, "--html", tmp_path / "no/plan.html")
    assert "--dump" in complaint(path.with_suffix(".bin"))
    path.with_suffix(".bin").unlink()
    assert "model.bin, which is missing" in complaint(path)
    path.write_text(path.read_text()[:500])
    assert "not well-formed" in complaint(path)


def test_runs_that_share_a_folder_each_get_a_page(zesim, saved, tmp_path):
    path = saved(upscaler()[0])
    for _ in range(2):
        assert zesim("explain", path, "--html", f"{tmp_path}/pages/").status == 0
    assert ["upscale" in Page(each.read_text()).texts for each in tmp_path.glob("pages/*.html")] == [True] * 2
