#include "sim/core/settings/compiler.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "sim/core/text/count.h"
#include "sim/core/text/error.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

constexpr auto kIntelCompilers = std::to_array<IntelCompiler>({
    {{7, 26}, "2026.0.0", "eee912bf4370a4f454c9bcf2cfe31eda85ba6f324c85137d225edffcbc50c456", 5010},
    {{7, 29}, "2026.1.0", "b11217af27490f55e45a471bbfb4fcfb34358eaf70a512e09473e02a1842ee05", 5020},
    {{8, 1}, "2026.2.1", "a3c775db07981aa1d995f0fe587a4bc5384dcbda9c1fecdfad9bb6f20f340782", 5020},
    {{8, 2}, "2026.3.0", "7b688e38cc129cc268253c17d29a70d57e6e3ef8fb477a211294d1506440da15", 5020},
    {{8, 4}, "2026.4.1", "bfddae6d6d3ad240157b946f180c33d0ddfaaae7487995d929a4e6b4bc12b283", 6010},
    {{8, 5}, "2026.5.1", "f5a3de8eca410d150e807a40118e67331b0053e133a375dfce87dc8b7aa914fb", 6010},
});

std::string intelCompilerNames() {
  std::vector<std::string> names;
  std::ranges::transform(kIntelCompilers, std::back_inserter(names), &IntelCompiler::name);
  return fmt::format("{}", fmt::join(names, ", "));
}

const IntelCompiler& compilerOf(const ReleaseProfile& release) {
  if (const IntelCompiler* found = findIntelCompiler(release.compiler)) return *found;
  const auto* newer =
      std::ranges::upper_bound(kIntelCompilers, release.compiler, {}, &IntelCompiler::version);
  fail(Problem::BadSetting,
       "Driver {} ships compiler {}, which is in no wheel of Intel's. Use --compiler builtin, or the nearest "
       "that can be had: --compiler intel:{}.",
       toString(release.version), compilerName(release.compiler),
       (newer == kIntelCompilers.end() ? kIntelCompilers.back() : *newer).name());
}

}  // namespace

std::string compilerName(const Version& version) {
  return fmt::format("{}.{}", version.major, version.minor);
}
std::string IntelCompiler::name() const { return compilerName(version); }

std::vector<std::string_view> IntelCompiler::libraries() const {
  std::vector<std::string_view> names = {"openvino_intel_npu_compiler.dll", "tbb12.dll"};
  if (version.major >= 8) names.insert(names.begin(), "openvino_intel_npu_compiler_loader.dll");
  return names;
}

std::span<const IntelCompiler> allIntelCompilers() { return kIntelCompilers; }

const IntelCompiler* findIntelCompiler(const Version& version) {
  const auto* found = std::ranges::find(kIntelCompilers, version, &IntelCompiler::version);
  return found == kIntelCompilers.end() ? nullptr : found;
}

const IntelCompiler& parseIntelCompiler(std::string_view name) {
  const auto* found = std::ranges::find(kIntelCompilers, trim(name), &IntelCompiler::name);
  require(found != kIntelCompilers.end(), Problem::BadSetting,
          "No wheel of Intel's has a compiler '{}'. Choose from {}. `zesim compiler list` shows which driver "
          "ships which.",
          name, intelCompilerNames());
  return *found;
}

Judge Judge::parse(std::string_view choice, std::string_view limit, const Profile& profile) {
  const int seconds = limit.empty() ? 0 : parseCount<int>("--compiler-timeout", limit, "seconds");
  const std::string word = lowerCase(trim(choice));
  if (word.empty() || word == "builtin") return {Kind::Builtin};
  if (word == "none") return {Kind::None};
  constexpr std::string_view kNumbered = "intel:";
  require(word == "intel" || word.starts_with(kNumbered), Problem::BadSetting,
          "--compiler cannot be '{}'. Choose from builtin, intel, intel:VERSION, none.", choice);
  const IntelCompiler& intel =
      word == "intel" ? compilerOf(*profile.release) : parseIntelCompiler(word.substr(kNumbered.size()));
  require(profile.device->platform <= intel.newestPlatform, Problem::BadSetting,
          "Intel's compiler {} does not know {}. Choose a newer one.", intel.name(), profile.device->title);
  return {Kind::Intel, &intel, std::chrono::seconds(seconds)};
}

std::string toString(const Judge& judge) {
  if (judge.kind == Judge::Kind::Intel) return "intel:" + judge.intel->name();
  return judge.kind == Judge::Kind::Builtin ? "builtin" : "none";
}

}  // namespace zesim::sim
