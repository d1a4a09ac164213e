#include "harness/suite/test_jvm.h"

#include <utility>

#include "analyzers/suite/examine.h"
#include "analyzers/verdict/suite_plan.h"
#include "harness/os/waiting.h"
#include "support/text.h"

namespace leakloop::suite {

TestJvm::TestJvm(Channel channel, JvmProcess process, const std::string& name,
                 Surroundings& surroundings)
    : channel_(std::move(channel)),
      process_(std::move(process)),
      surroundings_(surroundings),
      facts_{.name = name, .process = process_.status.identity},
      dumps_(surroundings.folder.dumps(), file_name_for(name), {.count = 1}, facts_.dumps) {}

void TestJvm::detach() {
  jvm_.reset();
  channel_.reset();
}

void TestJvm::drop_dump() {
  if (!facts_.dumps.empty()) fs::remove(dumps_.newest());
  facts_.dumps.clear();
}

void TestJvm::lose() {
  const bool was_killed = jvm_ && jvm_->was_killed_for_memory();
  loss_ = fmt::format("After {}, the test JVM \"{}\" (pid {}) {}.",
                      count_of(progress_.classes, "test class"), facts_.name, process_.pid(),
                      was_killed ? kKilledForMemory : "ended abruptly");
  throw Failure(loss_, "");
}

template <class Work>
auto TestJvm::with_jvm(Work work) {
  try {
    return work();
  } catch (const AttachError& error) {
    if (wait_until([&] { return !is_alive(facts_.process); }, 0.5)) lose();
    throw Obstacle("The test JVM does not answer: {}.", error.what());
  } catch (const InputError& error) {
    throw Obstacle("The test JVM cannot be measured: {}.", error.what());
  } catch (const DumpError& error) {
    throw Obstacle("A heap dump is needed, but {}.", error.what());
  }
}

void TestJvm::attach() {
  constexpr double kAttachTimeout = 600;
  const RunFolder& folder = surroundings_.folder;
  jvm_ = std::make_unique<HotSpot>(
      process_, kAttachTimeout,
      HotSpot::Places{folder.logs(), folder.dumps(), surroundings_.scenario.dump_dir});
  // Each collection would otherwise shrink the heap, and so slow the next class down.
  jvm_->attach().request("setflag", {"MaxHeapFreeRatio", "100"});
  facts_.java_version = jvm_->version();
  facts_.collector = jvm_->collector();
  facts_.unload_source = "counters";
  facts_.caps = jvm_->caps();
  if (!jvm_->obstacle().empty()) throw Obstacle("{}", jvm_->obstacle());
}

// A sample means something only while no class runs.
void TestJvm::iterate(int /*iteration*/) {
  using enum Turn::Kind;
  for (double start = monotonic_seconds(); channel_;) {
    std::optional<Turn> turn = channel_->next_turn();
    if (!turn) lose();
    const double now = monotonic_seconds();
    progress_.test_seconds += now - std::exchange(start, now);
    progress_.has_exited = turn->kind == kExit;
    if (progress_.has_exited) return;
    running_classes_ += turn->kind == kBegin ? 1 : -1;
    progress_.has_overlapped = progress_.has_overlapped || running_classes_ > 1;
    if (turn->kind != kEnd) continue;
    ++progress_.classes;
    unsampled_.push_back(std::move(turn->test_class));
    if (running_classes_ == 0 && verdict::is_sample_due(progress_)) return;
  }
}

double TestJvm::seconds() const { return monotonic_seconds() - surroundings_.start; }
void TestJvm::pause(double seconds) { pause_for(seconds); }

std::set<int64_t> TestJvm::live_threads() {
  return parse_thread_ids(jvm_->attach().command("Thread.print"));
}

std::optional<Reading> TestJvm::sample(int iteration, int /*warmup_end*/) {
  return with_jvm([&] {
    if (!jvm_) attach();
    const double start = monotonic_seconds();
    const std::string text = jvm_->histogram();
    const std::vector<HistogramRow> histogram = parse_histogram(text);
    Reading reading = jvm_->glance(histogram);
    const std::set<int64_t> threads = live_threads();
    constexpr size_t kMostLogBytes = size_t{32} << 20;
    jvm_->limit_class_log(kMostLogBytes);

    const int64_t heap = reading.sample.heap_used;
    std::vector<TestSample>& samples = progress_.samples;
    samples.push_back({iteration, std::exchange(unsampled_, {}), heap,
                       samples.empty() ? 0 : heap - samples.back().heap_bytes});
    std::vector<Ledger::Instances> instances;
    instances.reserve(histogram.size());
    for (const HistogramRow& row : histogram) instances.push_back({row.name, row.instances});
    ledger_.add_sample(samples.back(), instances, threads.empty() ? 0 : *threads.rbegin());
    sample_times_.push_back(monotonic_seconds());
    progress_.sampling_seconds += sample_times_.back() - start;
    return reading;
  });
}

Census TestJvm::recount() {
  return with_jvm([&] { return jvm_->recount(); });
}

Census TestJvm::dump(int iteration) {
  return with_jvm([&] {
    dumps_.add(iteration, "", [&](const fs::path& file) { jvm_->dump(file); });
    dumps_.prune();
    facts_.dumps.erase(facts_.dumps.begin(), facts_.dumps.end() - 1);
    return jvm_->census();
  });
}

// A JVM that is gone by now had the threads at its end, and that stands.
std::set<int64_t> TestJvm::ended_threads(int iteration, std::set<int64_t> ids) {
  const double since =
      sample_times_[std::min(static_cast<size_t>(iteration), sample_times_.size() - 1)];
  std::set<int64_t> lasting = ids;
  try {
    const auto have_all_ended = [&] {
      const std::set<int64_t> live = live_threads();
      std::erase_if(lasting, [&](int64_t id) { return !live.contains(id); });
      return lasting.empty();
    };
    wait_until(have_all_ended, since + surroundings_.scenario.policy.settle - monotonic_seconds());
  } catch (const AttachError&) {
    lasting = ids;
  }
  std::erase_if(ids, [&](int64_t id) { return lasting.contains(id); });
  return ids;
}

// The tests go on while a dump between them is read. If the JVM is lost, the latest is the last.
DumpFindings TestJvm::examine(const verdict::Evidence& evidence) {
  const bool is_last = progress_.has_exited || !loss_.empty();
  if (loss_.empty()) lives_at_dump_ = evidence.lives;
  if (!is_last && channel_) channel_->release();
  return with_jvm([&]() -> DumpFindings {
    const std::scoped_lock alone(surroundings_.analysis);
    const std::unique_ptr<heap::Dump> dump = heap::Dump::open(dumps_.newest());
    const heap::Graph graph(*dump);
    if (!is_last) {
      ledger_.add_dump(tallies_of(graph, lives_at_dump_));
      return {};
    }
    const Scenario& scenario = surroundings_.scenario;
    return suite::examine(graph, ledger_,
                          {lives_at_dump_,
                           scenario.policy.ignore,
                           {.sources = scenario.sources},
                           std::bind_front(&TestJvm::ended_threads, this)});
  });
}

std::optional<FailureRecord> TestJvm::diagnose(const std::string& /*log_tail*/) {
  return FailureRecord{loss_};
}

void TestJvm::describe(verdict::Evidence& evidence) {
  evidence.caps = facts_.caps;
  evidence.suite = progress_;
}

}  // namespace leakloop::suite
