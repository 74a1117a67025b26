"""The zesim command, as a shell sees it."""

import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conftest import HERE, ROOT, SAMPLES
from support.one_op import pool_in_a_chain

INFERENCE = [sys.executable, str(HERE / "npu/programs/one_inference.py")]


def test_a_clean_run_prints_nothing_and_is_counted(zesim):
    outcome = zesim.run("--require", "npu", "--loader", "bundled", "--", *INFERENCE)
    assert (outcome.status, outcome.stdout, outcome.stderr) == (0, "[9.]\n", "")
    stats = {
        "graphs": 1,
        "executions": 1,
        "strided_bindings": 0,
        "delegated_layers": 0,
        "kernel_launches": 0,
        "commands": 1,
    }
    assert outcome.report == {"version": 1, "loader": "bundled", "stats": stats, "findings": []}


def test_streams_arguments_and_status_pass_through(zesim):
    script = 'cat; printf "<%s>" "$@"; echo problem >&2; exit 7'
    outcome = zesim.run("--", "sh", "-c", script, "sh", "[a,b]", "", "--", "--report", input="in")
    assert (outcome.status, outcome.stdout, outcome.stderr) == (7, "in<[a,b]><><--><--report>", "problem\n")


def test_the_double_dash_is_optional(zesim):
    assert zesim.run("--require", "npu", "echo", "--fail-on", "--", "x").stdout == "--fail-on -- x\n"


def test_an_error_gives_status_3_unless_the_command_failed(zesim, mistake):
    outcome = zesim.run("--", mistake)
    assert outcome.status == 3
    [finding] = outcome.report["findings"]
    assert list(finding) == ["rule", "severity", "cause", "message", "count", "pid"]
    assert (finding["rule"], finding["cause"], finding["count"]) == ("view-outside-allocation", "misuse", 1)
    assert outcome.stderr.count(finding["message"]) == 1
    assert zesim.run("--", "sh", "-c", '"$0"; exit 5', mistake).status == 5
    assert zesim.run("--fail-on", "never", "--", mistake).status == 0


def test_a_warning_fails_only_on_request_and_a_flag_beats_its_variable(zesim):
    strict = {"ZESIM_FAIL_ON": "warning"}
    assert zesim.run("--", "true").rules("warning") == ["nothing-ran"]
    assert zesim.run("--", "true").status == 0
    assert zesim.run("--", "true", env=strict).status == 3
    assert zesim.run("--fail-on", "error", "--", "true", env=strict).status == 0


def test_each_unmet_requirement_is_an_error(zesim):
    assert (
        zesim.run("--require", "npu", "--require", "gpu", "--", "true").rules() == ["requirement-unmet"] * 2
    )
    outcome = zesim.run("--", *INFERENCE, env={"ZESIM_REQUIRE": "npu,strides"})
    assert (outcome.status, outcome.rules()) == (3, ["requirement-unmet"])


@pytest.mark.parametrize(
    ("device", "requirement", "advice"),
    [
        ("arc-b580", "gpu", "fallen back"),
        ("lunar-lake,gpu", "gpu", "fallen back"),
        ("", "gpu", "No GPU is simulated unless --device"),
        ("", "npu", "fallen back"),
        ("arc-b580", "npu", "No NPU is simulated unless --device"),
        ("", "strides", "NPU_ENABLE_STRIDES_FOR"),
        ("meteor-lake", "strides", "Meteor Lake with driver 1.32.1 has no strides"),
        ("none", "strides", "No NPU is simulated unless --device"),
    ],
)
def test_an_unmet_requirement_blames_the_device_only_if_it_is_absent(zesim, device, requirement, advice):
    said = zesim("run", "--require", requirement, "--", "true", env={"ZESIM_DEVICE": device}).stderr
    if "no GPU driver" in said:
        pytest.skip("this build has no GPU driver")
    assert (advice in said, "--device" in said) == (True, "--device" in advice), said


def test_a_command_that_failed_is_not_said_to_have_fallen_back(zesim):
    assert (
        "no graph ran on the NPU. The command failed"
        in zesim("run", "--require", "npu", "--", "false").stderr
    )


def test_a_fault_that_never_fires_is_pointed_out_and_fails_nothing(zesim):
    faults = "zeInitDrivers=UNKNOWN@900+,zeFenceHostSynchronize=DEVICE_LOST@1,zeKernelCreate=UNKNOWN"
    outcome = zesim.run("--fault", faults, "--", "sh", "-c", f"{shlex.join(INFERENCE)} 2>/dev/null; true")
    idle = re.findall(r"The fault (\S+) never fired", outcome.stderr)
    assert (outcome.status, idle) == (0, ["zeInitDrivers=UNKNOWN@900+", "zeKernelCreate=UNKNOWN"])


def test_a_misspelt_variable_is_pointed_out_and_a_users_own_is_not(zesim):
    names = ["ZESIM_JOBTIME", "ZESIM_DEVCIE", "ZESIM_tiles", "ZESIM_BIN", "ZESIM_REPO", "ZESIM_THREADS"]
    outcome = zesim("env", env=dict.fromkeys(names, "1"))
    meant = re.findall(r"Did you mean (\w+)", outcome.stderr)
    assert (outcome.status, meant) == (0, ["ZESIM_JOB_TIME", "ZESIM_DEVICE", "ZESIM_TILES"])


def test_every_process_counts_even_if_it_is_killed(zesim):
    command = shlex.join([*INFERENCE, "overflow"])
    outcome = zesim.run("--", "sh", "-c", f"{command} & {command}; wait; exec {command} crash")
    assert outcome.status == -signal.SIGKILL
    assert outcome.report["stats"]["executions"] == 3
    assert outcome.rules() == ["fp16-range"] * 3
    assert len({finding["pid"] for finding in outcome.report["findings"]}) == 3


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1])
def test_a_signal_reaches_the_command(zesim, number):
    # With a handler, Python would sleep through a signal that came just before its sleep began.
    program = f"""if True:
        import signal, sys
        assert signal.pthread_sigmask(signal.SIG_BLOCK, [{number}]) == set()
        print(flush=True)
        sys.exit(9 if signal.sigtimedwait([{number}], 60) else 1)
    """
    with subprocess.Popen(
        [zesim.path, "run", "--", sys.executable, "-c", program], stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.wait(30) == 9


def test_a_fallback_does_not_hide_an_op_that_is_not_simulated(zesim):
    outcome = zesim.run_program("unknown_op.py", options=["--no-delegate"])
    assert (outcome.status, outcome.rules()) == (3, ["not-simulated"])
    assert outcome.report["findings"][0]["cause"] == "not-simulated"
    assert "Roll-7 (layer 'turn')" in outcome.stdout


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["--require", "tpu"], {}, "npu, gpu, strides"),
        (["--fail-on", "sometimes"], {}, "error, warning, never"),
        (["--device", "moon-lake"], {}, "lunar-lake"),
        (["--fault", "zeFenceHostSyncronize=DEVICE_LOST"], {}, "Did you mean zeFenceHostSynchronize?"),
        (["--fault", "pfnCreate2=DEVICE_LOSS@1"], {}, "Did you mean DEVICE_LOST?"),
        (["--fault", "pfnCreate2=UNKNOWN@0", "--fault", "zeInit=UNKNOWN"], {}, "counted from 1"),
        (["--fault", "zeInit"], {}, "CALL=RESULT"),
        (["--allow", "fp16-rang"], {}, "Did you mean fp16-range?"),
        (["--memory", "lots"], {}, "512M"),
        (["--device", "panther-lake", "--driver", "1.13.0"], {}, "1.28.0 or later"),
        (["--frobnicate"], {}, "--frobnicate"),
        (["--devcie=gpu"], {}, "Did you mean --device?"),
        (["--threads", "0"], {}, "above 0"),
        (["--report", "/no/such/folder/report.json"], {}, "No such file"),
        ([], {"ZESIM_LOADER": "mine"}, "'mine'"),
        ([], {"ZESIM_NO_DELEGATE": "perhaps"}, "'perhaps'"),
    ],
)
def test_a_usage_error_names_its_cause_and_runs_nothing(zesim, arguments, env, cause):
    outcome = zesim("run", *arguments, "--", "echo", "ran", env=env)
    assert (outcome.status, outcome.stdout) == (2, "")
    assert cause in outcome.stderr


def test_an_allowed_rule_is_a_note(zesim, mistake):
    outcome = zesim.run("--allow", "view-outside-allocation", "--allow", "nothing-ran", "--", mistake)
    assert (outcome.status, outcome.stderr) == (0, "")
    assert outcome.rules("note") == ["view-outside-allocation", "nothing-ran"]


def test_junit_has_a_failure_for_each_finding_that_fails_the_run(zesim, mistake, tmp_path):
    command = f"{shlex.quote(str(mistake))}; {shlex.join(INFERENCE)} overflow"
    zesim.run("--junit", tmp_path / "junit.xml", "--", "sh", "-c", command)
    suite = ElementTree.parse(tmp_path / "junit.xml").find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["3", "1", "0", "0"]
    assert "Input 'window'" in suite.find("testcase/failure").text


def test_the_listings(zesim):
    rows = {line.split()[0]: line.split()[4:] for line in zesim("devices").stdout.splitlines() if line}
    assert rows["1.13.0"] == ["yes", "yes", "yes", "-", "-", "-"]
    assert rows["1.30.0"] == ["yes", "yes", "strides", "strides", "-", "-"]
    one, table = zesim("rules", "fence-not-reset").stdout, zesim("rules", "--markdown").stdout
    assert ("fence-not-reset" in one, "fence-not-reset" in table) == (True, True)
    assert one in zesim("rules").stdout
    assert table in (ROOT / "docs/findings.md").read_text()
    assert zesim("rules", "fence").status == 2


def test_a_missing_command(zesim):
    assert zesim("run").status == 2
    assert zesim("run", "--", "no-such-program").status == 127


def test_env_sets_up_a_shell_in_which_findings_go_to_standard_error(zesim, mistake):
    script = 'eval "$("$0" env --loader bundled)" && "$1"'
    done = subprocess.run(["sh", "-c", script, zesim.path, mistake], capture_output=True, text=True)
    assert done.returncode == 0
    assert "[view-outside-allocation]" in done.stderr


def test_a_bad_variable_is_explained_by_the_driver_alone(zesim, mistake):
    env = {
        "ZE_ENABLE_ALT_DRIVERS": str(zesim.build / "lib/libze_zesim_npu.so.1"),
        "ZESIM_DEVICE": "toaster",
    }
    done = subprocess.run([mistake], env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert "no device 'toaster'" in done.stderr


def test_the_bundled_loader_does_not_pass_for_the_systems_in_a_nested_run(zesim):
    outcome = zesim("run", "--loader", "bundled", "--", zesim.path, "doctor", "--loader", "system")
    [line] = [line for line in outcome.stdout.splitlines() if line.split()[1] == "loader"]
    assert "lib/zesim" not in line


def test_an_outer_run_sees_what_a_nested_one_did(zesim):
    outcome = zesim.run("--require", "npu", "--", zesim.path, "run", "--", *INFERENCE, "overflow")
    assert (outcome.status, outcome.rules()) == (0, ["fp16-range"])


def test_a_copy_in_an_awkward_folder_works(zesim, mistake, tmp_path):
    folder = tmp_path / "it's here, café"
    for part in ("bin", "lib"):
        shutil.copytree(zesim.build / part, folder / part, symlinks=True)
    zesim.path = folder / "bin/zesim"
    for loader in ("system", "bundled"):
        assert zesim.run("--loader", loader, "--", mistake).rules() == ["view-outside-allocation"]
    echo = subprocess.run(
        ["sh", "-c", 'eval "$("$0" env)"; echo "$LD_LIBRARY_PATH"', zesim.path],
        capture_output=True,
        text=True,
    )
    assert str(folder / "lib") in echo.stdout


def test_a_library_in_the_current_directory_is_not_loaded(zesim, tmp_path):
    (tmp_path / "libstdc++.so.6").write_text("no library")
    assert zesim("--version", cwd=tmp_path).status == 0
    assert zesim("conform", "--list", cwd=tmp_path).status == 0


def test_doctor_follows_the_path_as_far_as_openvino(zesim):
    outcome = zesim("doctor", env={"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"})
    assert outcome.status == 0, outcome.stdout
    assert "Lunar Lake, driver 1.32.1" in outcome.stdout
    assert "NPU" in outcome.stdout.splitlines()[-1]
    assert zesim("doctor", env={"PATH": "/nowhere"}).stdout.splitlines()[-1].startswith("skipped  OpenVINO")


@pytest.mark.parametrize(
    ("library", "exports"), [("libze_zesim_npu.so.1", "ProcAddrTable"), ("zesim/libze_loader.so.1", "")]
)
def test_the_libraries_export_only_level_zero_names(zesim, library, exports):
    listing = subprocess.check_output(
        ["nm", "-D", "--defined-only", zesim.build / "lib" / library], text=True
    )
    names = [line.split()[-1] for line in listing.splitlines()]
    assert len(names) > 46
    assert [name for name in names if not (name.startswith("ze") and name.endswith(exports))] == []


def test_a_dropped_first_value_of_a_state_is_said(zesim):
    outcome = zesim.run_program("initialised_state.py")
    assert (outcome.stdout, outcome.rules()) == ("0.0\n", ["state-initializer-dropped"])


def test_a_mistyped_word_gets_a_suggestion(zesim):
    for words, meant in [
        (["docter"], "doctor"),
        (["explain", "m.xml", "--jsn"], "--json"),
        (["--verison"], "--version"),
        (["help"], "--help"),
        (["env", "--device", "npu"], "lunar-lake"),
    ]:
        outcome = zesim(*words)
        assert (outcome.status, f"Did you mean {meant}?" in outcome.stderr) == (2, True)


def test_words_after_two_dashes_are_arguments(zesim):
    assert zesim("rules", "--", "fp16-range").stdout == zesim("rules", "fp16-range").stdout != ""
    assert "-odd.toml: No such file" in zesim("scenario", "--", "-odd.toml").stderr


@pytest.mark.parametrize("command", ["env", "ops", "--version"])
def test_output_that_is_lost_is_a_failure(zesim, command):
    with open("/dev/full", "w") as full:
        done = subprocess.run([zesim.path, command], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, "No space left" in done.stderr) == (1, True)


def test_every_command_has_an_example(zesim):
    listed = zesim("--help").stdout.lower().split("subcommands:\n")[1].split("\n\n")[0]
    commands = [line.split()[0] for line in listed.splitlines() if not line.startswith("   ")]
    assert len(commands) == 13
    for command in commands:
        assert f"zesim {command}" in zesim(command, "--help").stdout.split("Example:")[1]


def on_a_terminal(*command, **variables):
    reader, writer = pty.openpty()
    subprocess.run(
        command, stdout=writer, stderr=writer, env=os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    )
    with os.fdopen(reader, "rb", 0) as terminal, os.fdopen(writer):
        return terminal.read(4096).decode()


def test_only_a_terminal_gets_colour_and_progress(zesim, mistake):
    assert "\x1b[31merror" in on_a_terminal(zesim.path, "run", mistake)
    assert "zesim: error" in on_a_terminal(zesim.path, "run", mistake, NO_COLOR="1")
    assert "zesim: error" in zesim("run", mistake).stderr
    scenario = SAMPLES / "scenario-v1.toml"
    assert on_a_terminal(zesim.path, "scenario", scenario).startswith("1/")
    assert zesim("scenario", scenario).stderr == ""


def test_check_shows_true_counts_on_a_terminal_and_clears_them(zesim, saved, tmp_path):
    arguments = ["check", saved(pool_in_a_chain()), "--reduce", "--save", tmp_path]
    cleared = f"\r{'':76}\r"
    shown = on_a_terminal(zesim.path, *arguments)
    assert shown.startswith(f"0/5 machines asked{cleared}1/25 layers left{cleared}")
    assert zesim(*arguments).stderr == ""


def test_a_run_that_never_starts_has_no_report(zesim):
    assert zesim.run("--", "true").rules() == ["nothing-ran"]
    outcome = zesim.run("--device", "no-such-lake", "--", "true")
    assert (outcome.status, outcome.report) == (2, None)
