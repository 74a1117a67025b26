#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <span>

#include "sim/core/journal.h"
#include "tests/support/ir.h"
#include "zesim/abi/entry_points.h"
#include "zesim/abi/npu.h"

// The contract tests reach the driver as any program does: through whichever loader the process finds.
namespace zesim::test {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using namespace zesim::abi;

// The loader's entry points. Those that it is too old for are null.
struct Loader {
#define ZESIM_MEMBER(name, ...) signature::name##_t* name;
  ZESIM_ENTRY_POINTS(ZESIM_MEMBER)
#undef ZESIM_MEMBER
};
const Loader& loader();

// Such a loader crashes on a null or stale handle before the driver sees it (rule K16).
bool loaderWrapsHandles();

// Throws unless the result is SUCCESS, for calls that only set the scene.
void must(ze_result_t result);

#define EXPECT_OK(call) EXPECT_EQ(call, ZE_RESULT_SUCCESS)
#define EXPECT_GIVES(code, call) EXPECT_EQ(call, ZE_RESULT_ERROR_##code)
#define EXPECT_NOT_READY(call) EXPECT_EQ(call, ZE_RESULT_NOT_READY)

using Strides = std::array<uint32_t, kArgumentDimensions>;
ze_graph_argument_value_strides_t stridesStruct(const Strides& strides);

inline constexpr const char* kAllStrided = R"(--config NPU_ENABLE_STRIDES_FOR="a,b,out")";

// A context, a queue and the findings that a test causes.
class Npu : public ::testing::Test {
 protected:
  Npu();
  ~Npu() override;

  struct Creation {
    ze_result_t result;
    ze_graph_handle_t graph;
    std::string log;
  };
  [[nodiscard]] std::string container(const std::string& xml, const std::string& weights = "") const;
  Creation create(const std::string& input, const std::string& buildFlags = "",
                  GraphFormat format = GraphFormat::NgraphLite, uint32_t flags = 0);
  ze_graph_handle_t compile(const Ir& ir, const std::string& buildFlags = "");
  std::string nativeBinary(ze_graph_handle_t graph);

  template <typename T = int32_t>
  std::span<T> allocate(size_t count) {
    return {static_cast<T*>(allocateBytes(count * sizeof(T))), count};
  }
  // Element i holds i.
  std::span<int32_t> counting(size_t count);
  void* allocateBytes(size_t size);
  ze_result_t import(void* address, size_t size);

  ze_command_list_handle_t newList(bool isMutable = false);
  ze_command_queue_handle_t newQueue(ze_command_queue_mode_t mode = ZE_COMMAND_QUEUE_MODE_DEFAULT);
  ze_fence_handle_t newFence();
  ze_event_handle_t newEvent();

  // Sets the arguments in order.
  void bind(ze_graph_handle_t graph, const std::vector<const void*>& addresses);
  ze_result_t bind(ze_graph_handle_t graph, uint32_t index, const void* address, const Strides& strides);
  ze_result_t mutate(ze_command_list_handle_t list, uint64_t command, uint32_t index, const void* address,
                     const std::optional<Strides>& strides = {}) const;
  ze_result_t append(ze_command_list_handle_t list, ze_graph_handle_t graph);
  // Closes the list first.
  ze_result_t submit(ze_command_list_handle_t list, ze_fence_handle_t fence = nullptr);
  // Submits and waits. Returns the first failure.
  ze_result_t execute(ze_command_list_handle_t list);
  ze_result_t execute(ze_graph_handle_t graph);

  // Since the last call: the errors and warnings, each as "rule-id: message".
  std::vector<std::string> findings();
  // Since the test began.
  [[nodiscard]] uint64_t total(sim::Stat stat) const;

  const Loader& ze = loader();
  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t device = nullptr;
  ze_context_handle_t context = nullptr;
  ze_command_queue_handle_t queue = nullptr;
  ze_graph_dditable_ext_t* graphs = nullptr;

 private:
  sim::Journal journal_;
  std::vector<sim::Finding> seen_;
  std::array<uint64_t, sim::kStatNames.size()> startTotals_{};
};

// Matches what findings() returns if that is one finding of this rule.
inline auto onlyFinding(const std::string& rule) { return ElementsAre(::testing::StartsWith(rule + ": ")); }

}  // namespace zesim::test
