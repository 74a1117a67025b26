#include "tools/scenario/network.h"

#include "tools/scenario/reference.h"
#include "zesim/c4.h"

namespace zesim::scenario {
namespace {

Network readC4(const Field& table) {
  table.allow({"tokens", "channels", "type"});
  // A row has four values for each channel, and the bias eight.
  table.requirePlayable(
      {std::max<int64_t>(table.at("tokens").integer(), 2), 4, table.at("channels").integer()});
  Model model = table.blame([&] {
    return c4::prefillModel(table.at("tokens").integer(), table.at("channels").integer(),
                            table.find("type") ? table.at("type").type() : f16);
  });
  return {.model = [model] { return model; },
          .reference =
              [](const Tensors& in) {
                return Tensors{{"out", reference::c4(in.at("x"), in.at("bias"))}};
              }};
}

Network readSource(const Field& source) {
  if (source.key() == "layers") return readLayers(source);
  if (source.key() == "c4") return readC4(source);
  if (source.key() == "binary") return {.binary = source.path()};
  return {
      .model = [source, path = source.path()] { return source.blame([&] { return Model::read(path); }); }};
}

}  // namespace

Network Network::read(const Field& table) {
  table.allow({"file", "layers", "c4", "binary", "strided", "config"});
  std::vector<Field> sources = table.entries();
  std::erase_if(sources,
                [](const Field& entry) { return entry.key() == "strided" || entry.key() == "config"; });
  table.require(sources.size() == 1, "Give exactly one of file, layers, c4 and binary.");
  Network network = readSource(sources[0]);
  if (const auto strided = table.find("strided")) {
    network.stridedNames = strided->items();
    network.options.strided = strided->texts();
  }
  if (const auto config = table.find("config")) {
    for (const Field& option : config->entries()) network.options.config[option.key()] = option.word();
  }
  table.require(network.binary.empty() || table.entries().size() == 1,
                "A binary has been compiled, so it takes neither strided nor config.");
  return network;
}

}  // namespace zesim::scenario
