#include "tools/cli/options.h"

#include <unistd.h>

#include <CLI/CLI.hpp>

#include "sim/core/text/error.h"
#include "sim/core/text/text.h"
#include "tools/cli/completion.h"
#include "tools/cli/host/child.h"
#include "tools/cli/host/installation.h"

namespace zesim::cli {
namespace {

void addCompilerOptions(CLI::App& command, sim::SettingTexts& settings) {
  command
      .add_option("--tiles", settings.tiles,
                  "The clusters that a graph uses, unless the program sets NPU_TILES")
      ->type_name("N")
      ->envname("ZESIM_TILES");
  command
      .add_option(
          "--compiler", settings.compiler,
          "Who judges a graph: builtin (default); intel, the driver's own compiler; intel:VERSION; or none")
      ->type_name("WHICH")
      ->envname("ZESIM_COMPILER");
  command
      .add_option("--compiler-timeout", settings.compilerTimeout,
                  "When Intel's compiler counts as hung (default 300, and 1 per MiB of weights)")
      ->type_name("SECONDS")
      ->envname("ZESIM_COMPILER_TIMEOUT");
}

void addModelOptions(CLI::App& command, ModelChoice& model) {
  command
      .add_option("MODEL", model.path,
                  "An ONNX file, or an OpenVINO IR: the .xml file, with its .bin beside it")
      ->type_name("")
      ->required();
  command
      .add_option("--shape", model.shapes,
                  "The shape of an input with open dimensions, such as x=2x16 or x=2x1..16. May repeat")
      ->type_name("NAME=2x16")
      ->allow_extra_args(false)
      ->take_all();
}

void addProfileOptions(CLI::App& command, sim::SettingTexts& settings) {
  command
      .add_option("--device", settings.device,
                  fmt::format("An NPU by name or platform number (default {}), gpu or a GPU product such as "
                              "arc-b580, both with a comma, or none",
                              sim::kDefaultDevice))
      ->type_name("NAME")
      ->envname("ZESIM_DEVICE");
  command
      .add_option(
          "--driver", settings.driver,
          fmt::format("The release of Intel's Linux driver to simulate (default {})", sim::kDefaultRelease))
      ->type_name("RELEASE")
      ->envname("ZESIM_DRIVER");
  addCompilerOptions(command, settings);
}

// A repeated flag makes one list with commas, as its variable holds it.
void addList(CLI::App& command, const std::string& flag, std::string& list, const char* type,
             const char* variable, const std::string& help) {
  command.add_option(flag, list, help + ". May repeat")->type_name(type)->join(',')->envname(variable);
}

void addTargetOptions(CLI::App& command, MachineOptions& options) {
  command
      .add_option("--target", options.target,
                  "sim (default); hardware; checked: hardware under the checks; shadow: also compared with "
                  "the simulator")
      ->type_name("WHICH")
      ->envname(kTargetVariable);
  addProfileOptions(command, options.settings);
  command
      .add_option("--tolerance", options.settings.tolerance,
                  "By what fraction a result may differ: by default 0.02 under shadow, 0.01 under --numerics")
      ->type_name("FRACTION")
      ->envname("ZESIM_TOLERANCE");
  command
      .add_option("--loader", options.loader,
                  "auto (default), system or bundled: which Level Zero loader programs get")
      ->type_name("WHICH")
      ->envname("ZESIM_LOADER");
}

void addJunitOption(CLI::App& command, std::string& file) {
  command.add_option("--junit", file, "Write the outcome as JUnit XML, for a CI server")
      ->type_name("FILE")
      ->envname("ZESIM_JUNIT");
}

void addMachineOptions(CLI::App& command, MachineOptions& options) {
  addTargetOptions(command, options);
  command
      .add_option("--scenario", options.scenario,
                  "Take the device, driver, tiles, faults and memory from a scenario")
      ->type_name("FILE")
      ->envname("ZESIM_SCENARIO");
  command
      .add_option("--dump", options.settings.dump,
                  "Save each graph that is compiled, for `zesim explain`, and each difference of a shadow")
      ->type_name("DIR")
      ->envname("ZESIM_DUMP");
  addList(command, "--fault", options.settings.faults, "CALL=RESULT[@N[+]]", "ZESIM_FAULT",
          "Make a call fail: always, the Nth time, or from then on");
  addList(command, "--view", options.settings.views, "KERNEL:ARG:ROW_BYTES:PITCH_BYTES", "ZESIM_VIEW",
          "Declare the rows behind a kernel's pointer argument, counted from 0");
  addList(command, "--allow", options.settings.allow, "RULE[:KERNEL]", "ZESIM_ALLOW",
          "Make a rule's findings notes, or those in kernels that match a pattern");
  addList(command, "--check", options.settings.checks, "WHAT", "ZESIM_CHECK",
          "Checks that cost time: races, uninitialised, leaks, host-access or all");
  command
      .add_option("--kernel-rounds", options.settings.kernelRounds,
                  "How many rounds a work-item's loops may take before they count as endless")
      ->type_name("N")
      ->envname("ZESIM_KERNEL_ROUNDS");
  command
      .add_option("--memory", options.settings.memory,
                  "What each process may spend on allocations and graphs, such as 512M")
      ->type_name("SIZE")
      ->envname("ZESIM_MEMORY");
  command
      .add_option("--schedule", options.settings.schedule,
                  "late (default): jobs run when waited for. eager: when submitted")
      ->type_name("WHEN")
      ->envname("ZESIM_SCHEDULE");
  command
      .add_option("--job-time", options.settings.jobTime,
                  "Keep each job in flight for that long, to catch a buffer that is touched too early")
      ->type_name("MS")
      ->envname("ZESIM_JOB_TIME");
  command
      .add_option("--trace", options.settings.trace, "Write calls, jobs, layers and segments for Perfetto")
      ->type_name("FILE")
      ->envname("ZESIM_TRACE");
  command
      .add_option("--precision", options.settings.precision,
                  "f16 (default), as the NPU. f32: no rounding, to tell a precision problem from a bug")
      ->type_name("TYPE")
      ->envname("ZESIM_PRECISION");
  command
      .add_option("--numerics", options.settings.numerics,
                  "Also run each graph in f32, and name the layer that fp16 spoils. Writes JSON, or a page "
                  "if FILE ends in .html")
      ->type_name("FILE")
      ->envname("ZESIM_NUMERICS");
  command
      .add_option("--delegate-timeout", options.settings.delegateTimeout,
                  "When a delegated layer counts as hung (default 20)")
      ->type_name("SECONDS")
      ->envname("ZESIM_DELEGATE_TIMEOUT");
  command.add_option("--threads", options.settings.threads, "The most threads that each process computes on")
      ->type_name("N")
      ->envname("ZESIM_THREADS");
  command.add_flag_callback(
      "--no-delegate", [&] { options.settings.noDelegate = "1"; },
      "An op that zesim does not compute itself is an error (Env:ZESIM_NO_DELEGATE)");
}

CLI::App* addRun(CLI::App& app, RunOptions& options) {
  CLI::App* command =
      app.add_subcommand("run", "Run a command on the simulator: zesim run [OPTIONS] -- COMMAND...");
  addMachineOptions(*command, options.machine);
  command
      ->add_option("--report", options.report,
                   "Write counts and findings to a JSON file, or to a new one in a folder")
      ->type_name("FILE")
      ->envname("ZESIM_REPORT");
  command
      ->add_option("--require", options.require,
                   "npu, strides or gpu: fail unless that was used. no-fallback: fail if the NPU's work went "
                   "elsewhere. May repeat")
      ->type_name("WHAT")
      ->allow_extra_args(false)
      ->take_all()
      ->envname("ZESIM_REQUIRE");
  command
      ->add_option("--fail-on", options.failOn,
                   "error (default), warning or never: which findings give status 3")
      ->type_name("LEVEL")
      ->envname("ZESIM_FAIL_ON");
  addJunitOption(*command, options.junit);
  command->prefix_command();
  command->footer(
      "The exit status is the command's if that is not 0, else 3 if a finding reaches --fail-on.\n\n"
      "Example:\n  zesim run --require npu --report zesim.json -- pytest tests/");
  return command;
}

CLI::App* addScenario(CLI::App& app, ScenarioOptions& options) {
  CLI::App* command = app.add_subcommand("scenario", "Play scenario files, and check what they expect");
  command->add_option("FILE", options.files, "Scenarios, in TOML")->type_name("")->take_all()->required();
  addTargetOptions(*command, options.machine);
  addJunitOption(*command, options.junit);
  command->add_option("--save", options.save, "Keep each case's model, inputs and outputs, as IR and .npy")
      ->type_name("DIR");
  command->add_option("--case", options.onlyCase)->group("");
  command->footer(
      "The exit status is 1 if a case fails, and 2 if a file has a mistake.\n\n"
      "Example:\n  zesim scenario scenarios/*.toml");
  return command;
}

CLI::App* addConform(CLI::App& app, ConformOptions& options) {
  CLI::App* command =
      app.add_subcommand("conform", "Run the contract suite on the simulator or on a real device");
  addTargetOptions(*command, options.machine);
  CLI::Option* json =
      command->add_option("--json", options.json, "Record the device, the driver and each outcome")
          ->type_name("FILE");
  addJunitOption(*command, options.junit);
  CLI::Option* filter =
      command
          ->add_option("--filter", options.filter,
                       "Only the tests whose names hold this, or match it with * and ?. May repeat")
          ->type_name("TEXT")
          ->join(',');
  command->add_flag("--list", options.list, "Name the tests, and run none")->excludes(json);
  command->add_option("--compare", options.compare, "List where two records differ, and run nothing")
      ->type_name("FILE")
      ->expected(2)
      ->excludes(json, filter);
  command->footer(
      "The exit status is 1 if a test fails, or the records differ.\n\n"
      "Example:\n  zesim conform --json sim.json\n  zesim conform --target hardware --json npu.json\n"
      "  zesim conform --compare sim.json npu.json");
  return command;
}

CLI::App* addExplain(CLI::App& app, ExplainOptions& options) {
  CLI::App* command =
      app.add_subcommand("explain", "Show how a model is tiled over the NPU's clusters, or why it cannot be");
  addModelOptions(*command, options.model);
  addProfileOptions(*command, options.settings);
  command->add_flag("--json", options.json, "Print the whole plan as JSON");
  command->add_option("--html", options.html, "Also draw the plan on one self-contained page")
      ->type_name("FILE");
  command->footer(
      "The exit status is 1 if the compiler would refuse the model.\n\n"
      "Example:\n  zesim explain model.xml --driver 1.13.0 --html plan.html");
  return command;
}

CLI::App* addCheck(CLI::App& app, CheckOptions& options) {
  CLI::App* command = app.add_subcommand("check", "Say whether a model will compile, on each NPU");
  addModelOptions(*command, options.model);
  addList(*command, "--device", options.settings.device, "NAME", "ZESIM_DEVICE", "An NPU, or all (default)");
  addList(*command, "--driver", options.settings.driver, "RELEASE", "ZESIM_DRIVER",
          fmt::format("A release of the driver (default {}), or all", sim::kDefaultRelease));
  addCompilerOptions(*command, options.settings);
  CLI::Option* reduce = command->add_flag(
      "--reduce", options.reduces, "Save the smallest part of the model that is refused in the same way");
  command->add_option("--save", options.reduceFolder, "Where --reduce saves it, by default here")
      ->type_name("DIR")
      ->needs(reduce);
  command->add_option("--json", options.json, "Write the verdicts as JSON")->type_name("FILE");
  addJunitOption(*command, options.junit);
  command->footer(
      "The exit status is 0 if every machine accepts the model, 1 if one does not, 2 for bad input, "
      "and 3 if\nzesim cannot tell.\n\n"
      "Example:\n  zesim check model.onnx --shape input_ids=1x128 --compiler intel");
  return command;
}

CLI::App* addCompiler(CLI::App& app, CompilerOptions& options) {
  using enum CompilerOptions::Action;
  CLI::App* command =
      app.add_subcommand("compiler", "Install, list or remove Intel's NPU compiler, for --compiler intel");
  command->require_subcommand(1);
  const auto addAction = [&](const char* name, CompilerOptions::Action action, const char* help) {
    CLI::App* each =
        command->add_subcommand(name, help)->callback([&options, action] { options.action = action; });
    if (action != List)
      each->add_option("VERSION", options.version, "The compiler's, such as 7.29")->type_name("")->required();
    return each;
  };
  addAction("install", Install, "Fetch one from Intel's wheel, into the user's cache")
      ->add_option("--from", options.wheel, "Take that wheel from a file instead")
      ->type_name("FILE");
  addAction("list", List, "Show which there are, and which are installed");
  addAction("remove", Remove, "Delete one from the cache");
  command->footer("Example:\n  zesim compiler install 7.29");
  return command;
}

// Throws a usage error for a word that `command` does not know, and suggests the nearest that it does.
[[noreturn]] void refuse(const CLI::App& command, const std::string& word) {
  const bool isOption = word.starts_with('-');
  std::vector<std::string> known;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) {
      if ((isOption || command.get_parent() == nullptr) && !option->get_group().empty())
        known.push_back("--" + name);
    }
  }
  for (const CLI::App* each :
       command.get_subcommands([&](const CLI::App* one) { return !isOption && !one->get_group().empty(); }))
    known.push_back(each->get_name());
  std::string name = command.get_name();
  for (const CLI::App* above = command.get_parent(); above != nullptr; above = above->get_parent())
    name.insert(0, above->get_name() + ' ');
  sim::require(!known.empty(), sim::Problem::BadSetting, "`{}` does not take '{}'. See `{} --help`.", name,
               word, name);
  sim::fail(sim::Problem::BadSetting, "`{}` has no {} {}. Did you mean {}? See `{} --help`.{}", name,
            isOption ? "option" : "command", word,
            sim::nearestName(word.substr(0, word.find('=')),
                             std::vector<std::string_view>(known.begin(), known.end())),
            name,
            isOption || command.get_parent() != nullptr ? "" : " `zesim run -- COMMAND` runs a program.");
}

// Only those that are near a known one, since users have ZESIM_ variables of their own.
void pointOutMisspeltVariables(const CLI::App& run) {
  std::vector<std::string> known = {"ZESIM_NO_DELEGATE", "ZESIM_CACHE_DIR", "ZESIM_OPENVINO", "ZESIM_WINE"};
  for (const CLI::Option* option : run.get_options()) known.push_back(option->get_envname());
  const std::vector<std::string_view> names(known.begin(), known.end());
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "="));
    if (!name.starts_with("ZESIM_")) continue;
    const std::string_view nearest = sim::nearestName(name, names);
    const bool isNear = sim::editDistance(sim::lowerCase(name), sim::lowerCase(nearest)) <= 1 ||
                        std::ranges::is_permutation(name, nearest);
    if (nearest != name && isNear)
      fmt::print(stderr, "zesim: {} means nothing to zesim. Did you mean {}?\n", sim::printable(name),
                 nearest);
  }
}

// The words after "--", or from the first that is no option. They are taken from argv, untouched by the
// parser.
char** findCommand(const CLI::App& run, std::span<char*> arguments, size_t parsed) {
  const std::vector<std::string> rest = run.remaining();
  if (!rest.empty()) {
    if (rest[0].starts_with('-')) refuse(run, rest[0]);
    return &arguments[parsed - rest.size()];
  }
  sim::require(parsed + 1 < arguments.size(), sim::Problem::BadSetting,
               "Give a command to run: zesim run [OPTIONS] -- COMMAND...");
  return &arguments[parsed + 1];
}

}  // namespace

Request parseArguments(std::span<char*> arguments) {
  CLI::App app("Runs programs for Intel's NPU and GPU without them, and says what they broke.", "zesim");
  app.set_version_flag("-V,--version", "zesim " ZESIM_VERSION);
  app.require_subcommand(0, 1);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  RunOptions options{.machine = {.settings = sim::SettingTexts::fromEnvironment()}};
  const CLI::App* runCommand = addRun(app, options);
  ScenarioOptions scenarioOptions{options.machine};
  const CLI::App* scenarioCommand = addScenario(app, scenarioOptions);
  ConformOptions conformOptions{options.machine};
  const CLI::App* conformCommand = addConform(app, conformOptions);
  ExplainOptions explainOptions;
  const CLI::App* explainCommand = addExplain(app, explainOptions);
  CheckOptions checkOptions;
  const CLI::App* checkCommand = addCheck(app, checkOptions);
  CompilerOptions compilerOptions;
  const CLI::App* compilerCommand = addCompiler(app, compilerOptions);
  CLI::App* envCommand =
      app.add_subcommand("env", "Print the variables that put zesim in front of any program");
  envCommand->footer("Example:\n  eval \"$(zesim env)\"");
  // Each command has its own, since the parser reads the variables of those that were not chosen too.
  MachineOptions envOptions = options.machine;
  MachineOptions doctorOptions = options.machine;
  addMachineOptions(*envCommand, envOptions);
  CLI::App* doctorCommand =
      app.add_subcommand("doctor", "Check that programs will find the simulated device");
  addMachineOptions(*doctorCommand, doctorOptions);

  doctorCommand->footer(
      "The exit status is 1 if a check fails.\n\nExample:\n  zesim doctor --device meteor-lake");
  const CLI::App* devicesCommand =
      app.add_subcommand("devices", "List the devices and driver releases that can be simulated")
          ->footer("Example:\n  zesim devices");
  CLI::App* rulesCommand = app.add_subcommand("rules", "Explain every finding, or one")
                               ->footer("Example:\n  zesim rules view-outside-allocation");
  std::string rule;
  rulesCommand->add_option("ID", rule, "A rule's id, as a finding gives it")->type_name("");
  bool markdown = false;
  rulesCommand->add_flag("--markdown", markdown, "Print them all as a table");

  const CLI::App* opsCommand = app.add_subcommand("ops", "List which ops are computed, delegated or refused")
                                   ->footer("Example:\n  zesim ops | grep Pool");

  PathRequest path;
  CLI::App* pathCommand =
      app.add_subcommand("path", "Print where the headers, the CMake package or the scenarios are")
          ->footer("Example:\n  cmake -B build -Dzesim_DIR=\"$(zesim path cmake)\"");
  pathCommand->add_option("PART", path.part, "include, cmake or scenarios")
      ->type_name("")
      ->required()
      ->check(CLI::IsMember(partNames()).description(""));
  CLI::App* completionCommand =
      app.add_subcommand("completion", "Print a script that completes zesim's words in a shell")
          ->footer("Example:\n  eval \"$(zesim completion bash)\"");
  std::string shell;
  completionCommand->add_option("SHELL", shell, "bash, zsh or fish")->type_name("")->required();

  CLI::App* journalCommand = app.add_subcommand("journal")->group("");
  std::string journal;
  journalCommand->add_option("FOLDER", journal)->required();
  app.footer("Example:\n  zesim run --require npu -- python my_test.py");

  // What those scripts call. Its words are unfinished, so they are not parsed.
  if (arguments.size() > 2 && arguments[1] == std::string_view("__complete"))
    return PrintRequest{completionsOf(app, {arguments.begin() + 2, arguments.end()})};
  const bool isRun = arguments.size() > 1 && runCommand->check_name(arguments[1]);
  const size_t parsed =
      isRun ? std::ranges::find(arguments, std::string_view("--")) - arguments.begin() : arguments.size();
  try {
    app.parse(static_cast<int>(parsed), arguments.data());
  } catch (const CLI::ExtrasError&) {
    const CLI::App* command = &app;
    while (command->remaining().empty()) command = command->get_subcommands().at(0);
    refuse(*command, command->remaining().at(0));
  } catch (const CLI::ParseError& error) {
    return Answered{app.exit(error) == 0 ? EXIT_SUCCESS : kUsageStatus};
  }
  pointOutMisspeltVariables(*runCommand);
  if (runCommand->parsed()) return RunRequest{options, findCommand(*runCommand, arguments, parsed)};
  if (scenarioCommand->parsed()) return scenarioOptions;
  if (conformCommand->parsed()) return conformOptions;
  if (explainCommand->parsed()) return explainOptions;
  if (checkCommand->parsed()) return checkOptions;
  if (compilerCommand->parsed()) return compilerOptions;
  if (doctorCommand->parsed()) return DoctorRequest{doctorOptions};
  if (envCommand->parsed()) return EnvRequest{envOptions};
  if (devicesCommand->parsed()) return DevicesRequest{};
  if (journalCommand->parsed()) return JournalRequest{journal};
  if (pathCommand->parsed()) return path;
  if (completionCommand->parsed()) return PrintRequest{completionScript(shell)};
  if (opsCommand->parsed()) return OpsRequest{};
  if (rulesCommand->parsed()) return RulesRequest{rule, markdown};
  std::fputs(app.help().c_str(), stderr);
  return Answered{kUsageStatus};
}

}  // namespace zesim::cli
