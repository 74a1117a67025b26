// Random programs on a fresh Process, against an oracle that knows only docs/ordering.md: it draws every edge
// of the order, searches that graph for each pair of commands, and compares their bytes one by one.
#include <gtest/gtest.h>

#include <bitset>
#include <random>
#include <regex>
#include <set>

#include "sim/core/system/files.h"
#include "sim/process/process.h"

namespace zesim::sim {

// The test's kernels touch what they are told to.
struct KernelPayload {
  std::vector<Access> accesses;
};

namespace {

constexpr int64_t kBytes = 192;

class Oracle {
 public:
  // A point in time that comes after these.
  size_t after(const std::vector<size_t>& earlier) {
    edges_.push_back(earlier);
    return edges_.size() - 1;
  }
  void addEdge(size_t from, size_t to) { edges_[to].push_back(from); }
  void addEdgeInPractice(size_t from, size_t to) { edgesInPractice_.emplace(to, from); }

  [[nodiscard]] bool leads(size_t from, size_t to, bool inPractice) const {
    std::vector<bool> seen(edges_.size());
    for (std::vector<size_t> open = {to}; !open.empty();) {
      const size_t point = open.back();
      open.pop_back();
      if (point == from) return true;
      if (seen[point]) continue;
      seen[point] = true;
      open.insert(open.end(), edges_[point].begin(), edges_[point].end());
      for (auto [edge, end] = edgesInPractice_.equal_range(point); inPractice && edge != end; ++edge)
        open.push_back(edge->second);
    }
    return false;
  }

 private:
  std::vector<std::vector<size_t>> edges_;
  std::multimap<size_t, size_t> edgesInPractice_;
};

struct Work {
  size_t start;
  size_t end;
  std::vector<std::pair<Mode, std::bitset<kBytes>>> bytes;
};

bool shareBytes(const Work& first, const Work& second) {
  const auto isAtomic = [](Mode mode) { return mode == Mode::AtomicRead || mode == Mode::AtomicWrite; };
  for (const auto& [one, own] : first.bytes) {
    for (const auto& [other, others] : second.bytes) {
      if ((own & others).any() && (writes(one) || writes(other)) && !(isAtomic(one) && isAtomic(other)))
        return true;
    }
  }
  return false;
}

// Each command writes its own number, so no two write the same value.
class NumberWriter final : public Backend {
 public:
  void begin(const Command& /*command*/) override {}
  Completion run(const Command& command, const Request& request) override {
    const int number = std::stoi(command.title->substr(1));
    const auto* kernel = command.as<LaunchKernel>();
    Completion completion;
    for (const Access& access : kernel != nullptr ? kernel->payload->accesses : command.accesses) {
      if (kernel != nullptr && request.wantsBytes)
        completion.touches.push_back({ByteSet(access.view), access.mode, "x"});
      for (const ByteRange& range : writes(access.mode) ? ByteSet(access.view) : ByteSet())
        std::fill_n(range.data(), range.size(), static_cast<std::byte>(number + 1));
    }
    const std::scoped_lock lock(mutex);
    turns.push_back(number);
    return completion;
  }

  std::mutex mutex;
  std::vector<int> turns;
};

class RandomProgram {
 public:
  RandomProgram(unsigned seed, const SettingTexts& settings)
      : random_(seed), process_(settings, folder_.path()) {
    for (int i = 0; i < 4; ++i) queues_.push_back(openQueue(static_cast<Kind>(below(4))));
    for (int steps = 4 + below(20); steps > 0; --steps)
      below(3) > 0 ? submit(queues_[below(4)]) : actOnHost();
    while (!gates_.empty()) openGate();
    for (const Queue& queue : queues_) process_.scheduler.wait(queue.lane, Deadline::never());
  }

  // Returns how many pairs race.
  int compare() {
    std::set<std::pair<int, int>> reported;
    std::set<int> inErrors;
    static const std::regex kNumbers("#([0-9]+) .* #([0-9]+) ");
    for (const Finding& finding : journal_.findings()) {
      std::smatch match;
      if (finding.rule == Rule::InputChangedInFlight) {
        // Only a command that races can change it here.
        const int reader = std::stoi(finding.message.substr(finding.message.find('#') + 1));
        EXPECT_TRUE(hasRace(reader)) << "False: " << finding.message;
        continue;
      }
      EXPECT_TRUE(std::regex_search(finding.message, match, kNumbers)) << finding.message;
      const int first = std::stoi(match[1]);
      const int second = std::stoi(match[2]);
      const bool isError = finding.rule != Rule::OrderNotPromised;
      EXPECT_TRUE(races(first, second, false)) << "False: " << finding.message;
      EXPECT_EQ(races(first, second, true), isError) << "Wrong severity: " << finding.message;
      reported.emplace(first, second);
      if (isError) inErrors.insert(turnOf(first) > turnOf(second) ? first : second);
    }
    int pairs = 0;
    for (int later = 0; later < std::ssize(works_); ++later) {
      for (int earlier = 0; earlier < std::ssize(works_); ++earlier) {
        if (turnOf(earlier) >= turnOf(later) || !races(earlier, later, false)) continue;
        ++pairs;
        // A command with many rivals is named beside some of them.
        EXPECT_TRUE(!races(earlier, later, true) || inErrors.contains(later))
            << "Missed: #" << earlier << " and #" << later;
      }
    }
    EXPECT_EQ(reported.empty(), pairs == 0);
    return pairs;
  }

 private:
  enum class Kind { Gpu, Npu, Immediate, ImmediateInOrder };
  struct Queue {
    Kind kind;
    SharedLane lane;
    size_t lastStart;
    std::vector<size_t> ends;  // of all its commands
    std::vector<size_t> endsOfList;
  };
  struct Event {
    std::shared_ptr<EventSlot> slot;
    size_t signal;
  };
  struct Submitted {
    SharedJob job;
    std::vector<size_t> ends;
  };

  int below(size_t limit) { return static_cast<int>(random_() % limit); }
  [[nodiscard]] ptrdiff_t turnOf(int number) const {
    return std::ranges::find(backend_.turns, number) - backend_.turns.begin();
  }
  [[nodiscard]] bool races(int first, int second, bool inPractice) const {
    const Work& one = works_[first];
    const Work& other = works_[second];
    return shareBytes(one, other) && !oracle_.leads(one.end, other.start, inPractice) &&
           !oracle_.leads(other.end, one.start, inPractice);
  }

  [[nodiscard]] bool hasRace(int number) const {
    for (int other = 0; other < std::ssize(works_); ++other) {
      if (other != number && races(number, other, false)) return true;
    }
    return false;
  }

  Queue openQueue(Kind kind) {
    return {kind, process_.scheduler.open(backend_, "GPU", kind == Kind::Npu), host_};
  }
  Event newEvent() { return {process_.scheduler.makeEvent(false), oracle_.after({})}; }

  // Rows of one buffer.
  SharedCommand makeWork(Work& work) {
    const bool isKernel = below(2) == 0;
    std::vector<Access> accesses;
    for (int count = 1 + below(2); count > 0; --count) {
      const auto mode = static_cast<Mode>(below(isKernel ? 4 : 2));
      const Dims shape = {1 + below(3), 1 + below(4)};
      const int64_t pitch = 1 + below(16);
      const int64_t first = below(kBytes - 36);
      auto& bytes = work.bytes.emplace_back(mode, 0).second;
      for (int64_t i = 0; i < shape.product(); ++i) bytes.set(first + i / shape[1] * pitch + i % shape[1]);
      accesses.push_back({memory_, {memory_->base + first, ElementType::U8, shape, {pitch, 1}}, mode, "x"});
    }
    const auto title = std::make_shared<std::string>(fmt::format("#{}", works_.size()));
    if (!isKernel) return std::make_shared<Command>(Command{Copy{}, accesses, title});
    const Access whole{memory_, View::dense(memory_->base, ElementType::U8, {kBytes}), Mode::Unknown};
    return std::make_shared<Command>(Command{
        LaunchKernel{0, true, std::make_shared<KernelPayload>(KernelPayload{accesses})}, {whole}, title});
  }

  // With a gate, the list waits for nothing, and ends by signalling that.
  void submit(Queue& queue, const Event* gate = nullptr) {
    const bool isImmediate = queue.kind == Kind::Immediate || queue.kind == Kind::ImmediateInOrder;
    const ListOrder order{queue.kind == Kind::ImmediateInOrder || (!isImmediate && below(4) == 0),
                          isImmediate,
                          queue.kind == Kind::ImmediateInOrder || (queue.kind == Kind::Gpu && below(2) == 0)};
    queue.lastStart = oracle_.after({queue.lastStart, host_});
    if (order.followsQueue) follow(queue.ends, queue.lastStart);
    if (!isImmediate) queue.endsOfList.clear();
    std::vector<SharedCommand> commands;
    // Adds a command, and returns when it starts.
    const auto add = [&](SharedCommand command) {
      commands.push_back(std::move(command));
      queue.lastStart = oracle_.after({queue.lastStart});
      if (order.isInOrder) follow(queue.endsOfList, queue.lastStart);
      if (queue.kind == Kind::Npu && !queue.ends.empty())
        oracle_.addEdgeInPractice(queue.ends.back(), queue.lastStart);
      return queue.lastStart;
    };
    const auto signal = [&](const Event& event, bool coversList) {
      follow({add(makeControl(SignalEvent{event.slot, coversList}))}, event.signal);
      follow(coversList ? queue.endsOfList : std::vector{works_.back().end}, event.signal);
      events_.push_back(event);
    };
    for (int count = 1 + below(4); count > 0; --count) {
      const int choice = below(10);
      if (choice == 0) {
        follow(queue.ends, add(makeControl(Barrier{})));
      } else if (choice == 1) {
        signal(newEvent(), true);
      } else if (choice <= 4 && gate == nullptr) {
        const Event event = events_.empty() || below(5) == 0 ? gates_.emplace_back(newEvent())
                                                             : events_[below(events_.size())];
        follow({event.signal}, add(makeControl(WaitForEvent{event.slot})));
      } else {
        Work work{};
        work.start = add(makeWork(work));
        work.end = oracle_.after({work.start});
        works_.push_back(work);
        queue.ends.push_back(work.end);
        queue.endsOfList.push_back(work.end);
        if (below(2) == 0) signal(newEvent(), false);
      }
    }
    if (gate != nullptr) signal(*gate, true);
    jobs_.push_back(
        {process_.scheduler.submit(queue.lane, std::move(commands), order, "submit"), queue.endsOfList});
    jobs_.back().ends.push_back(queue.lastStart);
    if (queue.kind == Kind::Npu && !queue.ends.empty()) {
      jobs_.back().ends.push_back(oracle_.after({}));
      oracle_.addEdgeInPractice(queue.ends.back(), jobs_.back().ends.back());
    }
  }

  void follow(const std::vector<size_t>& earlier, size_t later) {
    for (const size_t each : earlier) oracle_.addEdge(each, later);
  }

  // An event that was waited for before anything signalled it.
  void openGate() {
    const Event gate = gates_.back();
    gates_.pop_back();
    if (below(2) == 0) return submit(queues_.emplace_back(openQueue(Kind::Immediate)), &gate);
    oracle_.addEdge(host_, gate.signal);
    process_.scheduler.set(*gate.slot, true);
  }

  void actOnHost() {
    // Behind a gate, a job would never end.
    const Deadline deadline(gates_.empty() && below(4) > 0 ? UINT64_MAX : below(2) * 100'000);
    const auto learn = [&](std::vector<size_t> ends) {
      ends.push_back(host_);
      host_ = oracle_.after(ends);
    };
    const int choice = below(4);
    if (choice == 0 && !gates_.empty()) {
      openGate();
    } else if (choice == 1 && !events_.empty()) {
      const Event& event = events_[below(events_.size())];
      if (process_.scheduler.wait(*event.slot, deadline, false) == EventStatus::Signalled)
        learn({event.signal});
    } else if (choice == 2 && !jobs_.empty()) {
      const Submitted& submitted = jobs_[below(jobs_.size())];
      if (process_.scheduler.wait(*submitted.job, deadline)) learn(submitted.ends);
    } else if (const Queue& queue = queues_[below(4)]; process_.scheduler.wait(queue.lane, deadline)) {
      learn(queue.ends);
      learn({queue.lastStart});
    }
  }

  std::mt19937 random_;
  TemporaryFolder folder_;
  Journal journal_ = Journal::create(folder_.path());
  NumberWriter backend_;
  Process process_;
  std::shared_ptr<Allocation> memory_ = process_.memory.allocate(kBytes, 0, ZE_MEMORY_TYPE_HOST, nullptr);
  Oracle oracle_;
  size_t host_ = oracle_.after({});
  std::deque<Queue> queues_;
  std::vector<Work> works_;
  std::vector<Event> events_;
  std::vector<Event> gates_;
  std::vector<Submitted> jobs_;
};

void compareMany(const SettingTexts& settings, unsigned programs) {
  unsigned clean = 0;
  for (unsigned seed = 0; seed < programs && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    clean += RandomProgram(seed, settings).compare() == 0 ? 1 : 0;
  }
  EXPECT_GT(clean, programs / 10);
  EXPECT_LT(clean, programs - programs / 10);
}

TEST(Hazards, AreThoseOfTheOracleOnTheLateSchedule) { compareMany({}, 1500); }
TEST(Hazards, AreThoseOfTheOracleOnTheEagerSchedule) { compareMany({.schedule = "eager"}, 500); }
TEST(Hazards, AreThoseOfTheOracleUnderAJobTime) { compareMany({.jobTime = "0.01"}, 300); }

}  // namespace
}  // namespace zesim::sim
