#include "harness/loop/progress.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <iostream>
#include <utility>

#include <fmt/format.h>

#include "analyzers/model/finding.h"
#include "harness/os/terminal.h"
#include "reports/reason_wording.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop {
std::string sparkline(const std::vector<int64_t>& values, size_t width) {
  constexpr std::array kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::vector<int64_t> picked(std::min(width, values.size()));
  for (size_t index = 0; index < picked.size(); ++index) {
    picked[index] = values[(index + 1) * values.size() / picked.size() - 1];
  }
  std::string line;
  for (const int64_t value : picked) {
    const auto [low, high] = std::ranges::minmax(picked);
    // A wobble of under two percent stays flat.
    const int64_t range = std::max({high - low, high / 50, int64_t{1}});
    line += kBars.at(static_cast<size_t>((value - low) * 7 / range));
  }
  return line;
}

void Progress::count_from(int iteration) {
  planned_ = policy_.iterations == INT_MAX ? 0 : iteration + policy_.iterations;
}

Progress::~Progress() { clear_progress_line(); }

std::string Progress::position(const Sample& sample) const {
  if (planned_ == 0 || sample.iteration > planned_) return std::to_string(sample.iteration);
  return fmt::format("{}/{}", sample.iteration, planned_);
}

std::string Progress::time_left(const Sample& sample) {
  constexpr size_t kRecent = 10;
  recent_seconds_[sample.iteration] = sample.seconds;
  if (recent_seconds_.size() > kRecent) recent_seconds_.erase(recent_seconds_.begin());
  const auto [first, first_seconds] = *recent_seconds_.begin();
  if (policy_.duration)
    return format_duration(std::max(0.0, *policy_.duration - sample.seconds)) + " left";
  if (planned_ == 0) return "until Ctrl-C";
  if (sample.iteration > planned_) return "confirming";
  if (sample.iteration == first) return "starting";
  const double pace = (sample.seconds - first_seconds) / (sample.iteration - first);
  return format_duration(pace * (planned_ - sample.iteration)) + " left";
}

// A log needs a sign of life, and not a line for each quick iteration.
bool Progress::is_worth_a_line(const std::string& target, double seconds, bool is_last) {
  constexpr double kSecondsBetweenLines = 10;
  const auto [last, is_first] = seconds_of_last_line_.try_emplace(target);
  if (!is_first && !is_last && seconds < last->second + kSecondsBetweenLines) return false;
  last->second = seconds;
  return true;
}

void Progress::show(const Sample& sample) {
  const std::string name = printable(sample.target);
  const std::string loaders = sample.families.empty()
                                  ? "loaders unknown"
                                  : count_of(total_loaders(sample.families), "loader");
  const std::string metaspace = format_bytes(static_cast<double>(sample.metaspace_used));
  const bool is_barren = sample.iteration > 0 && sample.unloaded == 0;
  const std::string unloaded =
      is_barren ? "nothing unloaded" : fmt::format("{} unloaded", sample.unloaded);
  if (!is_capable_terminal(STDERR_FILENO)) {
    if (!is_worth_a_line(sample.target, sample.seconds, sample.iteration == planned_)) return;
    std::cerr << fmt::format("iteration {} {}: {}, {}, {}, metaspace {}, heap {}\n",
                             position(sample), name, loaders, count_of(sample.classes, "class"),
                             unloaded, metaspace,
                             format_bytes(static_cast<double>(sample.heap_used)));
    return;
  }
  std::vector<int64_t>& history = metaspace_[name];
  constexpr size_t kMostRemembered = 1000;
  if (history.size() == kMostRemembered) history.erase(history.begin());
  history.push_back(sample.metaspace_used);
  latest_[name] = fmt::format("{}{}  {} {}  {}", latest_.size() > 1 ? name + ": " : "", loaders,
                              sparkline(history, 14), metaspace, unloaded);
  live_line_ = fmt::format("{}  {}", position(sample), time_left(sample));
  for (const auto& [target, text] : latest_) live_line_ += "  " + text;
  draw_progress_line(live_line_);
}

void Progress::show(const std::string& jvm, double seconds, int classes, const TestSample& sample) {
  const std::string line = printable(
      fmt::format("{}: {}, heap {} after {}", jvm, count_of(classes, "test class"),
                  format_bytes(static_cast<double>(sample.heap_bytes)), sample.tests.back()));
  if (is_capable_terminal(STDERR_FILENO)) {
    draw_progress_line(live_line_ = line);
  } else if (is_worth_a_line("", seconds, false)) {
    std::cerr << line << '\n';
  }
}

void Progress::say(const std::string& line) {
  clear_progress_line();
  std::cerr << printable(line) << '\n';
  if (!live_line_.empty()) draw_progress_line(live_line_);
}

void Progress::show_finding(const verdict::Judgement& judgement, const std::string& target,
                            int iteration) {
  std::set<std::string> fingerprints;
  for (const Leak& leak : judgement.leaks) {
    for (const Pin& pin : leak.pins) fingerprints.insert(finding_of(pin));
  }
  const std::set<std::string> before = std::exchange(findings_[target], fingerprints);
  if (fingerprints.empty() && !before.empty()) say(target + ": that finding no longer grows");
  if (std::ranges::includes(before, fingerprints)) return;
  const bool is_confirmed = judgement.verdict == Verdict::kLeak;
  const std::vector<Site> sites = findings_of(judgement.leaks).front().pin().sites;
  say(fmt::format("{}: finding after iteration {}{}: {}{}", target, iteration,
                  is_confirmed ? "" : ", not yet confirmed",
                  reports::headline_of(judgement.leaks, is_confirmed ? "leaks" : "may leak"),
                  sites.empty() ? "" : " See " + reports::place_of(sites.front()) + "."));
}

}  // namespace leakloop
