// Checks the planner against tables that are not part of the project. CONTRIBUTING.md lists their columns.
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <fstream>
#include <map>

#include "sim/core/text/text.h"
#include "sim/graph/plan/geometry/distribution.h"
#include "tests/unit/planning.h"

namespace zesim::sim {
namespace {

using Row = std::map<std::string, std::string>;
using Mode = Distribution::Mode;

std::vector<Row> readTable(const char* path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  const std::vector<std::string> columns = split(line, '\t');
  std::vector<Row> rows;
  while (std::getline(file, line)) {
    const std::vector<std::string> cells = split(line, '\t');
    if (cells.empty()) continue;
    Row& row = rows.emplace_back();
    for (size_t i = 0; i < columns.size(); ++i) row[columns[i]] = cells.at(i);
  }
  if (rows.empty()) throw std::runtime_error(fmt::format("{} is missing, or has no rows.", path));
  return rows;
}

Dims dimsOf(const std::string& cell, const Dims& absent = {}) {
  if (cell == "-") return absent;
  Dims dims;
  for (const std::string& number : split(cell, ',')) dims.append(std::stoll(number));
  return dims;
}

Distribution distributionOf(const Row& row) {
  const std::map<std::string, Mode> modes = {{"DUPLICATED", Mode::Duplicated},
                                             {"MULTICASTED", Mode::Duplicated},
                                             {"SEGMENTED", Mode::Segmented},
                                             {"OVERLAPPED", Mode::Overlapped},
                                             {"DUPLICATED|SEGMENTED", Mode::SegmentedGathered},
                                             {"MULTICASTED|SEGMENTED", Mode::SegmentedGathered}};
  const Dims pads = dimsOf(row.at("pads"), {0, 0, 0, 0});
  return {modes.at(row.at("mode")),
          std::stoi(row.at("clusters")),
          dimsOf(row.at("num_tiles")),
          dimsOf(row.at("alignment")),
          row.at("uniform") == "1",
          {dimsOf(row.at("kernel"), {1, 1}),
           dimsOf(row.at("strides"), {1, 1}),
           {pads[0], pads[2]},
           {pads[1], pads[3]}},
          row.at("equal_view") == "1",
          row.at("produced") == "1"};
}

std::optional<std::vector<Share>> sharesOf(const Row& row) {
  const Dims shape = dimsOf(row.at("shape"));
  if (row.at("mode") != "TEMPORAL") return distribute(shape, distributionOf(row));
  const auto pieces = cutIntoPieces(shape, dimsOf(row.at("num_tiles")), dimsOf(row.at("alignment")));
  if (!pieces) return std::nullopt;
  std::vector<Share> shares;
  for (const Box& piece : *pieces) shares.push_back({piece, piece});
  return shares;
}

TEST(Published, TilingVectors) {
  const char* path = std::getenv("ZESIM_TILING_VECTORS");
  if (path == nullptr || *path == '\0') GTEST_SKIP() << "ZESIM_TILING_VECTORS names no file.";
  const std::vector<Row> rows = readTable(path);
  for (const Row& row : rows) {
    SCOPED_TRACE(row.at("id"));
    const auto shares = sharesOf(row);
    EXPECT_EQ(shares ? "ok" : "illegal", row.at("result"));
    const auto compare = [&](const std::string& column, Box Share::*box, Dims Box::*part) {
      if (!shares || row.at(column) == "-") return;
      std::vector<std::string> cells;
      for (const Share& share : *shares) cells.push_back(fmt::format("{}", fmt::join(share.*box.*part, ",")));
      EXPECT_EQ(cells, split(row.at(column), ';')) << column;
    };
    compare("compute_shapes", &Share::compute, &Box::shape);
    compare("compute_offsets", &Share::compute, &Box::origin);
    compare("memory_shapes", &Share::memory, &Box::shape);
    compare("memory_offsets", &Share::memory, &Box::origin);
  }
  fmt::print("Checked {} rows.\n", rows.size());
}

TEST(Published, DepthToSpaceTable) {
  const char* path = std::getenv("ZESIM_DEPTH_TO_SPACE_TABLE");
  if (path == nullptr || *path == '\0') GTEST_SKIP() << "ZESIM_DEPTH_TO_SPACE_TABLE names no file.";
  const std::vector<Row> rows = readTable(path);
  for (const Row& row : rows) {
    SCOPED_TRACE(fmt::format("{}x{}x{}", row.at("channels"), row.at("height"), row.at("width")));
    const test::Ir ir = test::upscaler(std::stoi(row.at("channels")), std::stoi(row.at("height")),
                                       std::stoi(row.at("width")), row.at("mode"));
    const Plan plan = test::planOf(ir, "", findProfile("lunar-lake", "1.13.0"));
    EXPECT_EQ(plan.refusals.empty() ? "works" : "fails", row.at("predicted"));
    const int64_t pieces = plan.refusals.empty() ? std::ssize(plan.layers.back().pieces)
                                                 : plan.refusals[0].search.counts()->product();
    EXPECT_TRUE(row.at("pieces") == "-" || row.at("pieces") == std::to_string(pieces)) << pieces;
    EXPECT_TRUE(test::planOf(ir).refusals.empty());
  }
  fmt::print("Checked {} rows.\n", rows.size());
}

}  // namespace
}  // namespace zesim::sim
