#include "sim/core/settings/settings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/core/settings/gpu_products.h"
#include "sim/core/system/environment.h"
#include "sim/core/system/parallel.h"
#include "sim/core/text/count.h"
#include "sim/core/text/error.h"
#include "sim/core/text/kernel_names.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

constexpr auto kVariables = std::to_array<std::pair<const char*, std::string SettingTexts::*>>({
    {"ZESIM_DEVICE", &SettingTexts::device},
    {"ZESIM_DRIVER", &SettingTexts::driver},
    {"ZESIM_TILES", &SettingTexts::tiles},
    {"ZESIM_COMPILER", &SettingTexts::compiler},
    {"ZESIM_COMPILER_TIMEOUT", &SettingTexts::compilerTimeout},
    {"ZESIM_NO_DELEGATE", &SettingTexts::noDelegate},
    {"ZESIM_DELEGATE_TIMEOUT", &SettingTexts::delegateTimeout},
    {"ZESIM_DUMP", &SettingTexts::dump},
    {"ZESIM_TRACE", &SettingTexts::trace},
    {"ZESIM_SCHEDULE", &SettingTexts::schedule},
    {"ZESIM_JOB_TIME", &SettingTexts::jobTime},
    {"ZESIM_MEMORY", &SettingTexts::memory},
    {"ZESIM_KERNEL_ROUNDS", &SettingTexts::kernelRounds},
    {"ZESIM_PRECISION", &SettingTexts::precision},
    {"ZESIM_NUMERICS", &SettingTexts::numerics},
    {"ZESIM_THREADS", &SettingTexts::threads},
    {"ZESIM_TOLERANCE", &SettingTexts::tolerance},
    {"ZESIM_VIEW", &SettingTexts::views},
    {"ZESIM_FAULT", &SettingTexts::faults},
    {"ZESIM_ALLOW", &SettingTexts::allow},
    {"ZESIM_CHECK", &SettingTexts::checks},
});

std::string_view orDefault(std::string_view text, std::string_view fallback) {
  return text.empty() ? fallback : text;
}

bool parseSwitch(std::string_view name, std::string_view text) {
  const std::string value = lowerCase(trim(text));
  if (value == "1" || value == "true" || value == "yes" || value == "on") return true;
  require(value.empty() || value == "0" || value == "false" || value == "no" || value == "off",
          Problem::BadSetting, "{} must be 1 or 0, not '{}'.", name, text);
  return false;
}

size_t parseMemory(std::string_view text) {
  if (text.empty()) return SIZE_MAX;
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string unit = lowerCase(trim(text.substr(digits)));
  const auto count = parseNumber<size_t>(text.substr(0, digits));
  size_t shift = 0;
  for (const std::string letter : {"", "k", "m", "g"}) {
    const bool matches = unit == letter || unit == letter + "b" || unit == letter + "ib";
    if (count && matches && *count <= SIZE_MAX >> shift) return *count << shift;
    shift += 10;
  }
  fail(Problem::BadSetting,
       "--memory cannot be '{}'. Give a whole number of bytes, or of K, M or G, such as 512M.", text);
}

std::chrono::nanoseconds parseJobTime(std::string_view text) {
  constexpr double kAnHour = 3'600'000;
  const std::string lower = lowerCase(text);
  const std::string_view number =
      std::string_view(lower).substr(0, lower.size() - (lower.ends_with("ms") ? 2 : 0));
  const double milliseconds = text.empty() ? 0 : parseNumber<double>(number).value_or(-1);
  require(milliseconds >= 0 && milliseconds <= kAnHour, Problem::BadSetting,
          "--job-time cannot be '{}'. Give a number of milliseconds, such as 20, up to an hour.", text);
  return std::chrono::ceil<std::chrono::nanoseconds>(std::chrono::duration<double, std::milli>(milliseconds));
}

double parseTolerance(std::string_view text, double usual) {
  const double tolerance = text.empty() ? usual : parseNumber<double>(text).value_or(-1);
  require(tolerance >= 0 && std::isfinite(tolerance), Problem::BadSetting,
          "--tolerance cannot be '{}'. Give a fraction of 0 or more, such as {}.", text, usual);
  return tolerance;
}

std::chrono::seconds parseDelegateTimeout(std::string_view text) {
  constexpr int kDefault = 20;
  return std::chrono::seconds(trim(text).empty() ? kDefault
                                                 : parseCount<int>("--delegate-timeout", text, "seconds"));
}

uint64_t parseRounds(std::string_view text) {
  constexpr int64_t kDefault = 1'000'000'000;
  return text.empty() ? kDefault : parseCount<int64_t>("--kernel-rounds", text);
}

std::vector<std::string> parseAllowances(std::string_view text) {
  std::vector<std::string> allowances = splitAroundKernelNames(text);
  for (const std::string& allowance : allowances) {
    const size_t colon = allowance.find(':');
    parseRule(allowance.substr(0, colon));
    require(colon != allowance.size() - 1, Problem::BadSetting,
            "--allow {} lacks a pattern for kernels after its colon.", allowance);
  }
  return allowances;
}

int parseTiles(std::string_view text, const DeviceProfile& device) {
  if (text.empty()) return 0;
  const int tiles = parseNumber<int>(text).value_or(0);
  require(tiles >= 1 && tiles <= device.clusters, Problem::BadSetting,
          "--tiles cannot be '{}': {} allows 1 to {}.", text, device.title, device.clusters);
  return tiles;
}

}  // namespace

std::string_view parseChoice(std::string_view option, std::string_view text,
                             const std::vector<std::string_view>& allowed) {
  if (text.empty()) return allowed.front();
  const auto found = std::ranges::find(allowed, lowerCase(trim(text)));
  require(found != allowed.end(), Problem::BadSetting, "{} cannot be '{}'. Choose from {}.", option, text,
          fmt::join(allowed, ", "));
  return *found;
}

std::vector<std::string_view> choicesOf(std::string_view option) {
  if (option == "--check") return {"races", "uninitialised", "leaks", "host-access", "all"};
  // Judge::parse reads these itself, since "intel" may have a version after it.
  if (option == "--compiler") return {"builtin", "intel", "none"};
  if (option == "--precision") return {"f16", "f32"};
  if (option == "--schedule") return {"late", "eager"};
  return {};
}

std::string_view findName(std::string_view what, std::string_view text,
                          std::span<const std::string_view> names) {
  const std::string_view nearest = nearestName(text, names);
  require(equalIgnoringCase(trim(text), nearest), Problem::BadSetting,
          "There is no {} '{}'. Did you mean {}?", what, text, nearest);
  return nearest;
}

Rule parseRule(std::string_view id) {
  std::vector<std::string_view> ids;
  std::ranges::transform(allRules(), std::back_inserter(ids), &RuleInfo::id);
  return findRule(findName("rule", id, ids))->rule;
}

std::chrono::seconds delegateTimeLimit() {
  static const std::chrono::seconds limit = parseDelegateTimeout(variable("ZESIM_DELEGATE_TIMEOUT"));
  return limit;
}

SettingTexts SettingTexts::fromEnvironment() {
  SettingTexts texts;
  for (const auto& [name, field] : kVariables) texts.*field = variable(name);
  return texts;
}

void SettingTexts::fillFrom(const SettingTexts& other) {
  for (const auto& [name, field] : kVariables) {
    if ((this->*field).empty()) this->*field = other.*field;
  }
}

Variables SettingTexts::toVariables() const {
  Variables variables;
  for (const auto& [name, field] : kVariables) {
    if (!(this->*field).empty()) variables.emplace_back(name, this->*field);
  }
  return variables;
}

Settings Settings::parse(const SettingTexts& texts) {
  std::vector<std::string> npus = split(lowerCase(texts.device), ',');
  const bool isDefault = npus.empty();
  const auto named = std::ranges::find_if(npus, findGpu);
  const bool namesGpu = named != npus.end();
  const GpuProduct* gpu = findGpu(namesGpu ? *named : std::string(kGenericGpu));
  std::erase(npus, gpu->name);
  const bool isNone = !namesGpu && npus == std::vector<std::string>{"none"};
  require(npus.size() <= 1 && std::ranges::none_of(npus, findGpu) &&
              (isNone || std::ranges::count(npus, "none") == 0),
          Problem::BadSetting, "--device cannot be '{}'. A comma joins one NPU and one GPU.", texts.device);
  if (isNone) npus.clear();
  // These two are only checked here. Their users read the variables themselves.
  parseThreads(texts.threads);
  parseDelegateTimeout(texts.delegateTimeout);
  const Profile profile =
      findProfile(npus.empty() ? kDefaultDevice : npus[0], orDefault(texts.driver, kDefaultRelease));
  return {.profile = profile,
          .gpu = gpu,
          .tiles = parseTiles(texts.tiles, *profile.device),
          .judge = Judge::parse(texts.compiler, texts.compilerTimeout, profile),
          .delegate = !parseSwitch("ZESIM_NO_DELEGATE", texts.noDelegate),
          .dumpFolder = texts.dump,
          .hasNpu = isDefault || !npus.empty(),
          .hasGpu = isDefault || namesGpu,
          .namesGpu = namesGpu,
          .eager = parseChoice("--schedule", texts.schedule, choicesOf("--schedule")) == "eager",
          .jobTime = parseJobTime(trim(texts.jobTime)),
          .memory = parseMemory(trim(texts.memory)),
          .kernelRounds = parseRounds(trim(texts.kernelRounds)),
          .roundsToHalf = parseChoice("--precision", texts.precision, choicesOf("--precision")) == "f16",
          .numericsFile = texts.numerics,
          .tolerance = parseTolerance(trim(texts.tolerance), texts.numerics.empty() ? 0.02 : 0.01),
          .allowances = parseAllowances(texts.allow),
          .checks = ExtraChecks::parse(texts.checks),
          .views = DeclaredView::parseList(texts.views)};
}

}  // namespace zesim::sim
