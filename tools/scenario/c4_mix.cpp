#include "tools/scenario/c4_mix.h"

#include <random>

#include "tools/scenario/reference.h"

namespace zesim::scenario {
namespace {

using Extensions = std::vector<c4::Compressor::Extension>;

// One compressor, and all that it has given for each request.
class Side {
 public:
  Side(const Device& gpu, const Tensor& bias, const c4::Compressor::Options& options)
      : gpu_(gpu),
        channels_(options.channels),
        compressor_(gpu, upload(bias), options),
        outputs_(options.requests) {}

  [[nodiscard]] View upload(const Tensor& tensor) const {
    View view = gpu_.allocate(tensor.type, tensor.shape).view();
    view.write(tensor.values);
    return view;
  }

  // Returns false if decoding wrote a row that it should have left alone.
  bool call(const View& x, const Extensions& extensions, bool decodes) {
    constexpr double kUntouched = 12345;
    std::vector<int64_t> requests;
    std::vector<int64_t> blocks;
    for (const auto& extension : extensions) {
      requests.push_back(extension.request);
      blocks.push_back(compressor_.outputsOf({extension}));
    }
    const View out =
        gpu_.allocate(f32, {decodes ? std::ssize(requests) : compressor_.outputsOf(extensions), channels_})
            .view();
    out.fill(kUntouched);
    (decodes ? compressor_.decode(x, requests, out) : compressor_.prefill(x, extensions, out)).wait();
    bool isTidy = true;
    for (int64_t i = 0, row = 0; i < std::ssize(requests); row += decodes ? 1 : blocks[i], ++i) {
      const auto values = out.slice(0, row, row + (decodes ? 1 : blocks[i])).read<double>();
      if (blocks[i] > 0)
        outputs_[requests[i]].insert(outputs_[requests[i]].end(), values.begin(), values.end());
      isTidy &= blocks[i] > 0 || std::ranges::count(values, kUntouched) == std::ssize(values);
    }
    return isTidy;
  }

  [[nodiscard]] Tensor outputOf(int64_t request) const {
    return {f32, {std::ssize(outputs_[request]) / channels_, channels_}, outputs_[request]};
  }

 private:
  Device gpu_;
  int64_t channels_;
  c4::Compressor compressor_;
  std::vector<std::vector<double>> outputs_;
};

}  // namespace

C4Mix C4Mix::read(const Field& table) {
  table.allow(
      {"channels", "type", "requests", "spirv", "pitch", "first_column", "calls", "most_tokens", "seed"});
  const auto number = [&](const char* key, int64_t least, int64_t otherwise) {
    constexpr int64_t kMost = 1 << 20;
    const int64_t value = table.find(key) ? table.at(key).integer(least) : otherwise;
    table.find(key).value_or(table).require(value <= kMost, "This must be at most {}.", kMost);
    return value;
  };
  C4Mix mix{{.channels = number("channels", 1, 512), .requests = number("requests", 1, 3)}};
  if (const auto type = table.find("type")) mix.options.type = type->type();
  if (const auto spirv = table.find("spirv")) mix.options.spirv = spirv->path();
  const int64_t width = 4 * mix.options.channels;
  mix.firstColumn = number("first_column", 0, 0);
  mix.pitch = number("pitch", mix.firstColumn + width, mix.firstColumn + width);
  mix.calls = number("calls", 1, mix.calls);
  mix.mostTokens = number("most_tokens", 1, mix.mostTokens);
  mix.seed = number("seed", 0, mix.seed);
  table.requirePlayable({mix.options.requests, mix.mostTokens, mix.pitch});
  return mix;
}

std::vector<std::string> C4Mix::play(double tolerance) const {
  const Device gpu = Device::open(Kind::Gpu);
  const int64_t width = 4 * options.channels;
  const Tensor bias = Tensor::random(f32, {8, options.channels}, "bias");
  Side strided(gpu, bias, options);
  Side contiguous(gpu, bias, options);
  std::vector<Tensor> history(options.requests, {options.type, {0, width}});
  std::vector<std::string> problems;
  std::mt19937 random(seed);
  for (int64_t call = 0; call < calls; ++call) {
    const bool decodes = call > 0 && random() % 2 == 0;
    Extensions extensions;
    int64_t rows = 0;
    for (int64_t i = 0, first = random() % options.requests; i < options.requests; ++i) {
      if (i > 0 && random() % 4 == 0) continue;
      extensions.push_back(
          {(first + i) % options.requests, decodes ? 1 : 1 + static_cast<int64_t>(random() % mostTokens)});
      rows += extensions.back().tokens;
    }
    // The columns beside the slice hold live data too.
    const Tensor projection = Tensor::random(options.type, {rows, pitch}, fmt::format("{} {}", seed, call));
    const Tensor x = Layout{firstColumn, {rows, width}, {pitch, 1}}.pick(projection);
    if (!strided.call(strided.upload(projection).slice(1, firstColumn, firstColumn + width), extensions,
                      decodes))
      problems.push_back(fmt::format("Call {} wrote the row of a request that had no new block.", call));
    contiguous.call(contiguous.upload(x), extensions, decodes);
    auto next = x.values.begin();
    for (const auto& [request, tokens] : extensions) {
      history[request].shape[0] += tokens;
      history[request].values.insert(history[request].values.end(), next, next + tokens * width);
      next += tokens * width;
    }
  }
  for (int64_t request = 0; request < options.requests; ++request) {
    const Tensor actual = strided.outputOf(request);
    problems.push_back(compare(fmt::format("Request {}, beside the reference", request), actual,
                               reference::c4(history[request], bias), tolerance));
    problems.push_back(compare(fmt::format("Request {}, beside contiguous input", request), actual,
                               contiguous.outputOf(request), 0));
  }
  if (std::ranges::all_of(history, [](const Tensor& tokens) { return tokens.shape[0] < 4; }))
    problems.emplace_back("No request got 4 tokens, so nothing was checked.");
  std::erase(problems, "");
  return problems;
}

}  // namespace zesim::scenario
