#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

namespace zesim::bench {

// Runs the two in turns, so that both meet the same machine, and reports their medians and the quartiles of
// their ratios. The label names both, with a bar between.
template <typename Subject, typename Peer>
void compare(benchmark::State& state, const std::string& label, Subject subject, Peer peer) {
  const auto time = [](auto& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  };
  const auto percentile = [](std::vector<double>& values, size_t percent) {
    std::ranges::sort(values);
    return values[values.size() * percent / 100];
  };
  subject();
  peer();
  std::vector<double> subjectTimes;
  std::vector<double> peerTimes;
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    subjectTimes.push_back(time(subject));
    peerTimes.push_back(time(peer));
    ratios.push_back(subjectTimes.back() / peerTimes.back());
  }
  state.SetLabel(label);
  state.counters["first_us"] = percentile(subjectTimes, 50);
  state.counters["second_us"] = percentile(peerTimes, 50);
  for (const size_t percent : {25, 50, 75})
    state.counters["ratio_" + std::to_string(percent)] = percentile(ratios, percent);
}

}  // namespace zesim::bench
