#include "tests/support/fake_jvm.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace leakloop::test {
namespace {

constexpr int kClasses = 10;

Holding holding_of(const Holder& holder, const std::map<const FakeLoader*, HeldLoader>& old) {
  std::map<int, HeldLoader> by_age;
  for (const LoaderRef& loader : holder.loaders) {
    const auto found = old.find(loader.get());
    if (found != old.end()) by_age[found->second.index] = found->second;
  }
  Holding holding{{.cause = Cause::kStaticField,
                   .suspect = holder.field,
                   .loaders = static_cast<int>(by_age.size()),
                   .fingerprint = "v1:" + holder.field},
                  holder.field};
  holding.pin.limit = holder.limit;
  holding.pin.limit.size = std::ssize(holder.loaders);
  for (const auto& [index, loader] : by_age) holding.loaders.push_back(loader);
  return holding;
}

}  // namespace

verdict::Judgement FakeJvm::run() {
  std::array subjects{
      Subject{this, evidence ? *evidence : verdict::Evidence("fake", 0, settings.policy.warmup)}};
  Loop(subjects, *this, *this, settings, iteration).run();
  evidence = std::make_shared<verdict::Evidence>(std::move(subjects[0].evidence));
  const std::array<const verdict::Evidence*, 1> all{evidence.get()};
  return verdict::judge_all(all, settings.policy);
}

LoaderRef FakeJvm::make_loader() {
  if (free_addresses_.empty()) free_addresses_.push_back(std::to_string(++next_address_));
  auto loader =
      std::make_shared<FakeLoader>(FakeLoader{free_addresses_.back(), clock, closes_loaders});
  free_addresses_.pop_back();
  listed_.push_back({loader->address, loader});
  if (has_loader_log) logged_.push_back({loader->address, kType});
  return loader;
}

void FakeJvm::collect() {
  for (FakePile& pile : piles) pile.expire(clock);
  for (Holder& holder : holders) {
    if (holder.time_to_live == 0) continue;
    std::erase_if(holder.loaders, [&](const LoaderRef& loader) {
      return clock > loader->born + holder.time_to_live;
    });
  }
  std::erase_if(listed_, [&](const Listed& listed) {
    if (listed.loader.expired()) free_addresses_.push_back(listed.address);
    return listed.loader.expired();
  });
}

// A JVM clears its soft references before it runs out of heap, so they do not count.
int64_t FakeJvm::heap_used() const {
  if (caps.heap == 0) return 0;
  std::set<const FakeLoader*> held{current_.get()};
  for (const Holder& holder : holders) {
    if (holder.strength == Holder::Strength::kSoft) continue;
    for (const LoaderRef& loader : holder.loaders) held.insert(loader.get());
  }
  held.erase(nullptr);
  int64_t bytes = other_heap + kLoaderBytes * std::ssize(held);
  for (const FakePile& pile : piles) bytes += pile.held * pile.bytes_each;
  return bytes;
}

std::vector<ListedLoader> FakeJvm::table() const {
  std::vector<ListedLoader> rows;
  rows.reserve(listed_.size());
  for (const Listed& listed : listed_) rows.push_back({listed.address, kType, kClasses});
  return rows;
}

void FakeJvm::iterate(int next) {
  iteration = next;
  longest_idle = std::max(longest_idle, clock - last_iterated_);
  last_iterated_ = clock += seconds_an_iteration;
  if (next % reloads_every == 0) {
    if (current_) current_->closed = closes_loaders;
    current_.reset();
    if (draw(100) < 100 * early_collections) collect();
    current_ = plugin = make_loader();
    plugin->closed = closes_loaders && !keeps_current;
    for (Holder& holder : holders) holder.step(*this, holder.loaders);
    plugin.reset();
    if (!keeps_current) current_.reset();
  }
  for (FakePile& pile : piles) pile.iterate(*this);
  if (failing_commands.contains(next)) throw Failure("The command failed.", "its log");
}

std::optional<Reading> FakeJvm::sample(int at, int /*baseline*/) {
  if (at == dies_at) throw Failure("The target died.", "");
  Census census{std::exchange(logged_, {}), table()};
  collect();
  census.alive = table();
  const int64_t count = std::ssize(listed_);
  const int classes = at % reloads_every == 0 ? kClasses : 0;
  Sample sample{
      .iteration = at,
      .families = {{kType, {static_cast<int>(count), kClasses * count, kLoaderBytes * count}}},
      .loaded = classes,
      .unloaded = classes,
      .metaspace_used = kLoaderBytes * count,
      .metaspace_committed = kLoaderBytes * count,
      .heap_used = heap_used(),
      .allocated = piles.empty() ? 0 : kLoaderBytes,
      .resident = piles.empty() ? 0 : 1};
  for (FakePile& pile : piles) sample.heap_gained += pile.take_gain();
  if (caps.heap > 0 && sample.heap_used > caps.heap)
    throw Failure("The target ran out of heap.", "");
  adjust_sample(sample);
  return Reading{std::move(sample), std::move(census)};
}

Census FakeJvm::recount() {
  ++recounts;
  collect();
  return {.alive = table()};
}

Census FakeJvm::dump(int at) {
  if (!can_dump) throw Obstacle("The disk is full.");
  dumps.push_back(at);
  collect();
  return {.alive = table()};
}

bool FakeJvm::dump_post_mortem(int /*at*/) {
  collect();
  return leaves_dump;
}

DumpFindings FakeJvm::examine(const verdict::Evidence& known) {
  DumpFindings found{.families = {examine_loaders(known.lives)}};
  if (!piles.empty()) found.objects = examine_piles(piles, known.dumps);
  return found;
}

// As for a real dump, only the order of the loaders' ages is taken from the heap.
Family FakeJvm::examine_loaders(const Lives& lives) const {
  std::vector<const Life*> by_age;
  for (const auto& [address, life] : lives.alive()) by_age.push_back(&life);
  std::ranges::sort(by_age, {}, &Life::id);
  by_age.resize(std::min(by_age.size(), listed_.size()));
  Family family{.type = kType,
                .name = std::string(kType) + " (plugin.jar)",
                .strong = static_cast<int>(listed_.size())};
  if (matches_any(settings.policy.ignore, family.type, family.name)) return family;
  std::map<const FakeLoader*, HeldLoader> old;
  for (size_t index = 0; index < by_age.size(); ++index) {
    const Life& life = *by_age[index];
    const LoaderRef loader = listed_[index].loader.lock();
    if (lives.is_old(life, loader->closed, by_age.back()->generation)) {
      old[loader.get()] = {static_cast<int>(index), loader->closed, life.generation, life.born};
    }
  }

  std::set<int> old_loaders;
  for (const Holder& holder : holders) {
    Holding holding = holding_of(holder, old);
    if (holding.loaders.empty()) continue;
    if (holder.strength == Holder::Strength::kUnseen) {
      family.pathless = holding.loaders;
    } else if (holder.strength == Holder::Strength::kSoft) {
      family.soft += holding.pin.loaders;
      family.softly_held = holding.loaders;
      family.soft_holders.push_back(holding.pin);
    } else {
      for (const HeldLoader& loader : holding.loaders) old_loaders.insert(loader.index);
      family.holdings.push_back(std::move(holding));
    }
  }
  family.strong = family.old_loaders = family.freed_loaders = static_cast<int>(old_loaders.size());
  family.freed_classes = int64_t{kClasses} * family.freed_loaders;
  family.freed_bytes = kLoaderBytes * family.freed_loaders;
  return family;
}

void FakeJvm::examined(const verdict::Evidence& known) {
  if (first_finding < 0 && !verdict::judge(known, settings.policy).leaks.empty())
    first_finding = iteration;
}

std::optional<FailureRecord> FakeJvm::diagnose(const std::string& /*log_tail*/) {
  if (iteration != dies_at) return std::nullopt;
  return FailureRecord{"The target died.", dies_of_metaspace};
}

std::string note_kinds(const verdict::Judgement& judgement) {
  std::set<std::string_view> kinds;
  for (const Note& note : judgement.notes) kinds.insert(name_of(note.kind));
  return fmt::to_string(fmt::join(kinds, " "));
}

std::string blamed_fields(const verdict::Judgement& judgement) {
  std::set<std::string_view> fields;
  for (const Leak& leak : judgement.leaks) {
    for (const Pin& pin : leak.pins) fields.insert(pin.suspect);
  }
  return fmt::to_string(fmt::join(fields, " "));
}

}  // namespace leakloop::test
