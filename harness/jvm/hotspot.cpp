#include "harness/jvm/hotspot.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <utility>

#include <boost/scope_exit.hpp>

#include "analyzers/model/loader_types.h"
#include "harness/os/thread_waits.h"
#include "harness/os/waiting.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr int kMostRounds = 5;
constexpr double kFinalizerSeconds = 0.02;
constexpr const char* kOutOfMemoryDump = "out-of-memory.part";

std::string class_log_name(int pid) { return fmt::format("classes-{}.log", pid); }
std::string dump_name(int pid) { return fmt::format("writing-{}.part", pid); }

bool any_above(const LoaderCounts& counts, const LoaderCounts& expected) {
  return std::ranges::any_of(counts, [&](const auto& entry) {
    return can_leak(entry.first) && entry.second.loaders > loaders_of(expected, entry.first);
  });
}

int64_t classes_in(const LoaderCounts& counts) {
  int64_t classes = 0;
  for (const auto& [type, count] : counts) classes += count.classes;
  return classes;
}

template <class T>
T require(std::optional<T> parsed, std::string_view command, std::string_view reply) {
  if (!parsed) throw AttachError("{} answered \"{}\"", command, trimmed(reply.substr(0, 200)));
  return *std::move(parsed);
}

}  // namespace

HotSpot::HotSpot(JvmProcess process, double timeout, Places places)
    : attach_(std::move(process), timeout), places_(std::move(places)) {
  try {
    logs_.emplace(attach_.process(), places_.logs, Exchange::Needs{places_.dump_dir});
  } catch (const DumpError& error) {
    // Counters can stand in for the class log, but a folder that was named must work.
    if (!places_.dump_dir.empty()) throw InputError("{}", error.what());
  }
  partial_match(attach_.command("VM.version"), R"(\nJDK (\S+))", &version_);
  if (std::string full = attach_.process().counters().text("java.property.java.version");
      !full.empty()) {
    version_ = std::move(full);
  }
  for (const std::string command : {"VM.classloader_stats", "GC.heap_info"}) {
    if (attach_.try_command(command).status == 0) continue;
    throw InputError("the JVM with pid {} ({}) has no {}; it needs a later update of HotSpot 8",
                     identity().pid, version_, command);
  }
  has_metaspace_command_ = attach_.try_command("VM.metaspace basic").status == 0;
  learn_flags();
  open_class_log();
  if (!class_log_ && !places_.output.empty() && attach_.flag("TraceClassUnloading") == "true") {
    class_log_.emplace(places_.output, LogFollower::From::kEnd);
  }
}

HotSpot::~HotSpot() {
  const CleanupScope cleanup;
  try {
    const std::optional<ProcessStatus> status = status_of(identity().pid);
    if (status && status->identity == identity() && !status->is_stopped) close_class_log();
  } catch (const std::exception&) {
    return;  // It died meanwhile, and its logging with it.
  }
}

void HotSpot::learn_flags() {
  const auto is_on = [&](const std::string& flag) { return attach_.flag(flag) == "true"; };
  constexpr std::array<std::pair<const char*, const char*>, 7> kCollectors{{
      {"UseG1GC", "G1"},
      {"UseParallelGC", "Parallel"},
      {"UseZGC", "ZGC"},
      {"UseShenandoahGC", "Shenandoah"},
      {"UseConcMarkSweepGC", "CMS"},
      {"UseEpsilonGC", "Epsilon"},
      {"UseSerialGC", "Serial"},
  }};
  const auto* used =
      std::ranges::find_if(kCollectors, [&](auto entry) { return is_on(entry.first); });
  collector_ = used == kCollectors.end() ? "Serial" : used->second;

  const auto cap_named = [&](const std::string& flag) {
    constexpr uint64_t kNoCap = uint64_t{1} << 50;
    uint64_t cap = 0;
    full_match(attach_.flag(flag), R"((\d+))", &cap);
    return cap < kNoCap ? static_cast<int64_t>(cap) : 0;
  };
  max_metaspace_ = cap_named("MaxMetaspaceSize");
  max_heap_ = cap_named("MaxHeapSize");

  const bool ignores_requests = is_on("DisableExplicitGC");
  needs_histogram_ =
      ignores_requests || (is_on("ExplicitGCInvokesConcurrent") && collector_ != "Shenandoah");
  if (!is_on("ClassUnloading")) {
    obstacle_ =
        "This JVM never unloads classes (-Xnoclassgc, -XX:-ClassUnloading, or ZGC on JDK "
        "11), so a leak cannot be told from garbage. Run it with unloading on.";
  } else if (collector_ == "Epsilon") {
    obstacle_ = "Epsilon never collects, so a leak cannot be told from garbage. Use another GC.";
  } else if (collector_ == "Shenandoah" && ignores_requests) {
    obstacle_ =
        "Shenandoah cannot be made to unload classes under -XX:+DisableExplicitGC. Drop "
        "that flag, or use another collector.";
  }
}

// Success is an empty reply. Only this output is ever touched: "VM.log disable" would also end
// the user's own logs.
void HotSpot::open_class_log() {
  if (!logs_) return;
  const Exchange& logs = *logs_;
  const std::string name = class_log_name(identity().pid);
  // A run that was killed has left its output open.
  owns_class_log_ = contains(attach_.try_command("VM.log list").text, logs.for_jvm(name).string());
  close_class_log();
  const AttachReply reply = attach_.try_command(
      fmt::format(R"(VM.log output="file={}" output_options="filecount=0" )"
                  R"(what="class+unload=info,class+load=info,class+loader+data=trace" )"
                  R"(decorators="uptimemillis")",
                  logs.for_jvm(name).string()));
  owns_class_log_ = reply.status == 0 && trimmed(reply.text).empty();
  if (owns_class_log_) class_log_.emplace(logs.for_us(name), LogFollower::From::kEnd);
}

void HotSpot::close_class_log() {
  if (!logs_ || !std::exchange(owns_class_log_, false)) return;
  attach_.try_command(fmt::format(R"(VM.log output="file={}" what="all=off")",
                                  logs_->for_jvm(class_log_name(identity().pid)).string()));
}

void HotSpot::limit_class_log(size_t most_bytes) {
  if (!logs_ || !owns_class_log_) return;
  const fs::path log = logs_->for_us(class_log_name(identity().pid));
  if (size_of(try_open(log, O_RDONLY | O_NONBLOCK)) <= most_bytes) return;
  close_class_log();
  fs::remove(log);
  open_class_log();
}

// GC.run alone does not unload in every set-up, and the histogram's collection covers the rest.
void HotSpot::collect(bool thoroughly) {
  attach_.command("GC.run");
  ++collections_;
  if (!thoroughly) return;
  histogram();
  ++collections_;
}

LoaderTable HotSpot::list_loaders() const {
  const std::string reply = attach_.command("VM.classloader_stats");
  return require(parse_loader_stats(reply), "VM.classloader_stats", reply);
}

LoaderTable HotSpot::unload(const LoaderCounts& expected) {
  collect(needs_histogram_);
  LoaderTable table = list_loaders();
  for (int round = 2; round <= kMostRounds && any_above(table.counts, expected); ++round) {
    // A finalizable object goes only in the collection after its finalizer ran.
    pause_for(kFinalizerSeconds);
    collect(needs_histogram_);
    const int before = total_loaders(table.counts);
    table = list_loaders();
    if (total_loaders(table.counts) >= before) break;
  }
  return table;
}

void HotSpot::end_warmup() {
  tally_.forget_names();
  peaks_.start_from_the_latest();
}

void HotSpot::count_unlisted(std::span<const HistogramRow> histogram, const LoaderTable& table) {
  if (unlisted_.meets_new_class(histogram))
    unlisted_.learn_types(
        attach_.try_command("VM.class_hierarchy -s java.net.URLClassLoader").text);
  unlisted_.count(histogram, table);
}

int64_t HotSpot::heap_used() const {
  return parse_heap_used(attach_.command("GC.heap_info")).value_or(0);
}

int64_t HotSpot::live_bytes() {
  const std::string text = histogram();
  allocation_.restart_after_collection();
  int64_t bytes = 0;
  for (const HistogramRow& row : parse_histogram(text)) bytes += row.bytes;
  return bytes;
}

// The heap's own figure is far coarser, as it counts each thread's whole buffer for new objects.
int64_t HotSpot::weigh_heap() const {
  return walks_only_live_objects() ? heap_used()
                                   : bytes_of_objects(parse_histogram(histogram_with_garbage()));
}

// The log is read after the table, so that it holds the making of every loader in the table.
Census HotSpot::census_of(LoaderTable& table) {
  unlisted_.add_to(table);
  if (class_log_) class_log_->read_lines([&](std::string_view line) { tally_.add_line(line); });
  return {.logged = tally_.take_loaders(), .alive = std::move(table.loaders)};
}

Census HotSpot::recount() {
  LoaderTable table = unload({});
  count_unlisted(parse_histogram(histogram_with_garbage()), table);
  allocation_.restart_after_collection();
  return census_of(table);
}

Census HotSpot::census() {
  LoaderTable table = list_loaders();
  return census_of(table);
}

KeepAlives HotSpot::dump_keep_alives() {
  if (scratch_dump_.empty()) return {};
  BOOST_SCOPE_EXIT_ALL(this) {
    std::error_code missing;
    fs::remove(scratch_dump_, missing);
  };
  dump(scratch_dump_);
  return keep_alives_in(scratch_dump_);
}

// Finding the idle threads takes a thread dump, so that is done only when the number has changed.
int64_t HotSpot::lasting_threads(int64_t live) {
  if (std::exchange(live_threads_, live) != live) {
    const std::vector<IdleThread> idle =
        parse_idle_threads(attach_.try_command("Thread.print").text);
    expiring_threads_ = idle_threads_.count_expiring(
        idle, idle.empty() ? std::map<int, double>() : remaining_waits_of(identity().pid),
        [&] { return dump_keep_alives(); });
  }
  return live - expiring_threads_;
}

void HotSpot::count_classes_and_threads(Sample& sample, int64_t classes_before_unloading) {
  sample.classes = classes_in(sample.families);
  const PerfData counters = attach_.process().counters();
  const Sample counted = counters_.next(counters);
  sample.threads =
      lasting_threads(counters.empty() ? thread_count_of(identity().pid) : counted.threads);
  const int64_t classes_before = std::exchange(classes_, sample.classes).value_or(sample.classes);
  const int64_t logged_loads = tally_.take_loaded();
  const int64_t logged_unloads = tally_.take_unloaded();
  // JDK 8 buffers its log, and an asynchronous one lags; the counters are never behind.
  if (!counters.empty()) {
    sample.loaded = counted.loaded;
    sample.unloaded = counted.unloaded;
  } else {
    sample.unloaded = std::max(logged_unloads, classes_before_unloading - sample.classes);
    sample.loaded = std::max(logged_loads, sample.classes - classes_before + sample.unloaded);
  }
}

Reading HotSpot::sample(const LoaderCounts& expected) {
  collections_ = 0;
  kills_ = out_of_memory_kills();
  // Only this table shows the loaders that the iteration has made and dropped already.
  LoaderTable uncollected = list_loaders();
  Sample sample{.pid = identity().pid};
  allocation_.read(sample);
  LoaderTable table = unload(expected);
  // The heap has just been collected, so the histogram need not collect it again.
  const std::string text = histogram_with_garbage();
  const std::vector<HistogramRow> histogram = parse_histogram(text);
  count_unlisted(histogram, table);
  Census census = census_of(table);
  census.uncollected = std::move(uncollected.loaders);
  sample.families = std::move(table.counts);
  sample.descriptors = std::ssize(open_files_of(identity().pid));
  sample.heap_gained = peaks_.add(histogram);
  sample.resident = resident_memory_of(identity().pid);
  sample.collections = collections_;
  const std::string heap = attach_.command("GC.heap_info");
  measure_metaspace(sample, heap);
  sample.heap_used = parse_heap_used(heap).value_or(0);
  count_classes_and_threads(sample, classes_in(uncollected.counts));
  if (sample.unloaded > 0) {
    allocation_.skip_next();
  } else {
    allocation_.restart(walks_only_live_objects() ? sample.heap_used : bytes_of_objects(histogram));
  }
  return {std::move(sample), std::move(census)};
}

void HotSpot::measure_metaspace(Sample& sample, const std::string& heap_info) const {
  const std::string metaspace =
      has_metaspace_command_ ? attach_.command("VM.metaspace basic scale=1") : heap_info;
  const MetaspaceUse use = require(parse_metaspace(metaspace), "VM.metaspace", metaspace);
  sample.metaspace_used = use.used;
  sample.metaspace_committed = use.committed;
  // Some releases, such as 17, print the loaders' sizes in words.
  int64_t printed = 0;
  for (const auto& [type, count] : sample.families) printed += count.bytes;
  if (4 * printed < use.used) {
    for (auto& [type, count] : sample.families) count.bytes *= 8;
  }
}

Reading HotSpot::glance(std::span<const HistogramRow> histogram) {
  kills_ = out_of_memory_kills();
  LoaderTable table = list_loaders();
  Census census = census_of(table);
  Sample sample = counters_.next(attach_.process().counters());
  sample.pid = identity().pid;
  sample.families = std::move(table.counts);
  sample.classes = classes_in(sample.families);
  sample.descriptors = std::ssize(open_files_of(identity().pid));
  sample.resident = resident_memory_of(identity().pid);
  sample.collections = 1;
  sample.heap_used = 0;
  for (const HistogramRow& row : histogram) sample.heap_used += is_filler(row.name) ? 0 : row.bytes;
  measure_metaspace(sample, has_metaspace_command_ ? "" : attach_.command("GC.heap_info"));
  return {std::move(sample), std::move(census)};
}

Caps HotSpot::caps() const {
  Caps caps{.metaspace = max_metaspace_, .heap = max_heap_};
  if (const std::optional<MemoryLimit> limit = memory_limit_of(identity().pid)) {
    caps.container = limit->limit;
    caps.beside_jvm = std::max<int64_t>(0, limit->used - resident_memory_of(identity().pid));
  }
  return caps;
}

// A container's own count of kills goes with it, so the kernel's is asked.
bool HotSpot::was_killed_for_memory() const { return out_of_memory_kills() > kills_; }

int64_t HotSpot::bytes_of_dump(int64_t heap_bytes) const {
  // Ids and record headers make a dump up to twice the size of the heap.
  constexpr int64_t kClassesAndSymbols = int64_t{16} << 20;
  // From JDK 22 on, the heap goes into side files first, which are then copied into the dump.
  const int64_t copies = std::strtol(version_.c_str(), nullptr, 10) >= 22 ? 2 : 1;
  return copies * 2 * heap_bytes + kClassesAndSymbols;
}

void HotSpot::dump(const fs::path& destination) {
  collect(false);  // Under ZGC on 17 and Shenandoah, the dump's own collection unloads nothing.
  const int64_t needed = bytes_of_dump(heap_used());
  std::error_code unknown;
  const uintmax_t available = fs::space(destination.parent_path(), unknown).available;
  if (!unknown && std::cmp_less(available, needed)) {
    throw DumpError("the disk is too full: a dump may need {}, and {} has {} of free space",
                    format_bytes(static_cast<double>(needed)), destination.parent_path().string(),
                    format_bytes(static_cast<double>(available)));
  }
  const std::string name = dump_name(identity().pid);
  const Exchange place(attach_.process(), places_.dumps, {places_.dump_dir, needed});
  const Exchange unfinished(place, fmt::format("unfinished-{}", identity().pid));
  unfinished.discard("");
  // A dump that failed has status 0 too.
  const AttachReply reply = attach_.request("dumpheap", {unfinished.for_jvm(name), "-live"});
  if (!contains(reply.text, "Heap dump file created")) {
    const std::vector<std::string_view> lines = lines_of(trimmed(reply.text));
    throw DumpError("the target could not write its dump: {}", lines.empty() ? "" : lines.back());
  }
  unfinished.fetch(name, destination);
  allocation_.restart_after_collection();
}

// Nobody can check for room when the error comes, so a place in memory must fit a full heap.
void HotSpot::dump_on_out_of_memory() {
  if (!logs_) return;
  const Exchange& place =
      place_for_error_.emplace(attach_.process(), places_.dumps, Exchange::Needs{places_.dump_dir});
  const std::optional<MemoryLimit> limit = memory_limit_of(identity().pid);
  if (limit && is_in_memory(place.for_us(".")) &&
      limit->room() < max_heap_ + bytes_of_dump(max_heap_))
    return;
  const Exchange& folder =
      out_of_memory_.emplace(place, fmt::format("out-of-memory-{}", identity().pid));
  attach_.request("setflag", {"HeapDumpPath", folder.for_jvm(kOutOfMemoryDump)});
  attach_.request("setflag", {"HeapDumpOnOutOfMemoryError", "1"});
}

bool HotSpot::has_out_of_memory_dump() const {
  std::error_code missing;
  return out_of_memory_ && fs::exists(out_of_memory_->for_us(kOutOfMemoryDump), missing);
}

void HotSpot::fetch_out_of_memory_dump(const fs::path& destination) {
  if (!out_of_memory_)
    throw DumpError("the target was not told to write one when it ran out of memory");
  const auto is_closed = [&] {
    const auto is_the_dump = [&](const fs::path& file) {
      return file.filename() == kOutOfMemoryDump;
    };
    return std::ranges::none_of(open_files_of(identity().pid), is_the_dump);
  };
  constexpr double kLongestDumpSeconds = 600;
  wait_until(is_closed, kLongestDumpSeconds);
  out_of_memory_->fetch(kOutOfMemoryDump, destination);
}

}  // namespace leakloop
