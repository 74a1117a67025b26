#include "tools/cli/check/reduce.h"

#include <set>

#include "sim/core/text/text.h"
#include "sim/graph/ir/xml_reader.h"
#include "sim/graph/judge/compilation.h"
#include "tools/cli/output/terminal.h"

namespace zesim::cli {
namespace {

// Positions of nodes, producers first.
using Layers = std::vector<size_t>;

class Reducer {
 public:
  Reducer(const sim::Model& model, const sim::Settings& settings, const sim::Judgement& refusal)
      : model_(model), settings_(settings), refusal_(refusal), varies_(findVarying(model)) {}

  [[nodiscard]] Layers allLayers() const {
    Layers layers;
    std::ranges::copy_if(model_.order, std::back_inserter(layers), [&](size_t i) {
      const sim::Node& node = model_.nodes[i];
      return varies_[i] && node.isNeeded && node.type != "Parameter" && node.type != "Result" &&
             node.type != "ReadValue" && node.type != "Assign";
    });
    return layers;
  }

  std::optional<Reduction> attempt(const Layers& layers) const {
    if (layers.empty()) return std::nullopt;
    const Progress progress(layers.size(), allLayers().size(), "layers left");
    std::optional<sim::Excerpt> excerpt = cut(layers);
    if (!excerpt) return std::nullopt;
    const sim::ModelFiles files{std::as_bytes(std::span(excerpt->xml)), excerpt->weights};
    const sim::Judgement judgement =
        judgeModel(files, optionsFor(sim::readModel(files.xml, files.weights), settings_));
    if (!judgement.isLike(refusal_)) return std::nullopt;
    return Reduction{std::move(*excerpt), labelsOf(layers), judgement};
  }

  [[nodiscard]] std::vector<sim::LayerLabel> labelsOf(const Layers& layers) const {
    std::vector<sim::LayerLabel> labels;
    for (const size_t i : layers) labels.push_back(model_.nodes[i]);
    return labels;
  }

 private:
  // The layers, with the constants that they need and the model's own inputs.
  [[nodiscard]] std::vector<bool> withSources(const Layers& layers) const {
    std::vector<bool> kept(model_.nodes.size());
    for (const size_t i : layers) kept[i] = true;
    std::for_each(model_.order.rbegin(), model_.order.rend(), [&](size_t i) {
      if (!kept[i]) return;
      for (const sim::Source& source : model_.nodes[i].inputs) {
        if (!varies_[source.node] || model_.nodes[source.node].type == "Parameter") kept[source.node] = true;
      }
    });
    return kept;
  }

  // What other layers gave becomes an input, and what they took an output. Nothing if such an input has no
  // plain type.
  [[nodiscard]] std::optional<sim::Excerpt> cut(const Layers& layers) const {
    using Key = std::pair<size_t, size_t>;
    const std::vector<bool> kept = withSources(layers);
    sim::ExcerptWriter writer(model_);
    std::map<Key, sim::ExcerptWriter::End> ends;
    std::set<Key> outputs;
    for (const size_t i : model_.order) {
      const sim::Node& node = model_.nodes[i];
      std::vector<sim::ExcerptWriter::End> inputs;
      for (const sim::Source& source : node.inputs) {
        const Key key{source.node, source.output};
        if (!kept[i]) {
          if (node.isNeeded && kept[source.node] && varies_[source.node] &&
              model_.nodes[source.node].type != "Parameter")
            outputs.insert(key);
          continue;
        }
        if (!ends.contains(key) &&
            (!model_.nodes[source.node].gap.empty() || model_.nodes[source.node].hasOpenAxes()))
          return std::nullopt;
        if (!ends.contains(key)) ends[key] = writer.addInput(model_.port(source).type);
        inputs.push_back(ends[key]);
      }
      if (!kept[i]) continue;
      size_t output = 0;
      for (const sim::ExcerptWriter::End& end : writer.addLayer(node, inputs)) ends[{i, output++}] = end;
    }
    for (const Key& key : outputs) writer.addOutput(ends[key], model_.port({key.first, key.second}).type);
    return outputs.empty() ? std::nullopt : std::optional(writer.finish());
  }

  const sim::Model& model_;
  const sim::Settings& settings_;
  const sim::Judgement& refusal_;
  std::vector<bool> varies_;
};

}  // namespace

Reduction reduce(const ModelInput& input, const sim::Settings& settings, const sim::Judgement& refusal) {
  const Reducer reducer(input.model(), settings, refusal);
  Layers layers = reducer.allLayers();
  Layers named = layers;
  std::erase_if(named, [&](size_t i) { return input.model().nodes[i].name != refusal.layer; });
  if (auto alone = named.size() == 1 ? reducer.attempt(named) : std::nullopt) return std::move(*alone);

  const auto [xml, weights] = input.files();
  Reduction smallest{
      {{reinterpret_cast<const char*>(xml.data()), xml.size()}, {weights.begin(), weights.end()}},
      reducer.labelsOf(layers),
      refusal};
  // Takes out runs of layers, of half the length in each round, and single ones until none can go.
  for (size_t run = (layers.size() + 1) / 2; run > 0;) {
    bool hasShrunk = false;
    for (size_t end = layers.size(); end > 0; end -= std::min(end, run)) {
      Layers rest = layers;
      rest.erase(rest.begin() + static_cast<ptrdiff_t>(end - std::min(end, run)),
                 rest.begin() + static_cast<ptrdiff_t>(end));
      std::optional<Reduction> smaller = reducer.attempt(rest);
      if (!smaller) continue;
      smallest = std::move(*smaller);
      layers = std::move(rest);
      hasShrunk = true;
    }
    run = run > 1 ? (run + 1) / 2 : static_cast<size_t>(hasShrunk);
  }
  return smallest;
}

std::string saveReduction(const Reduction& reduction, const sim::Settings& settings,
                          const std::filesystem::path& folder, const std::string& stem) {
  std::string name = stem + "-reduced";
  const auto path = [&](const char* ending) { return folder / (name + ending); };
  for (int number = 2; exists(path(".xml")) || exists(path(".bin")) || exists(path(".txt")); ++number)
    name = fmt::format("{}-reduced-{}", stem, number);
  const auto [device, release] = settings.profile;
  sim::writeFile(path(".xml"), reduction.model.xml);
  sim::replaceFile(path(".bin"), reduction.model.weights);
  sim::writeFile(path(".txt"),
                 fmt::format("{} (NPU {}), driver {}: {}.\n{}\n\nTo see it again:\nzesim check {} --device "
                             "{} --driver {} --compiler {}{}\n\n{}",
                             device->title, device->platform, toString(release->version),
                             nameOf(reduction.judgement.outcome), reduction.judgement.explanation,
                             sim::shellQuoted(name + ".xml"), device->name, toString(release->version),
                             toString(settings.judge),
                             settings.tiles > 0 ? fmt::format(" --tiles {}", settings.tiles) : "",
                             reduction.judgement.log));
  return path(".xml");
}

}  // namespace zesim::cli
