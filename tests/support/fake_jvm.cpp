#include "tests/support/fake_jvm.h"

#include <algorithm>

namespace leakloop::test {

verdict::Judgement FakeJvm::run() {
  std::array subjects{Subject{this, {.target = "fake", .samples = resumed}}};
  iteration = resumed.empty() ? 0 : resumed.back().iteration;
  Loop(subjects, *this, *this, settings, iteration).run();
  evidence = subjects[0].evidence;
  const std::array<const verdict::Evidence*, 1> all{&evidence};
  return verdict::judge_all(all, settings.policy);
}

LoaderCounts FakeJvm::counts_now() const {
  if (counts) return counts(iteration);
  return {{kType, {count(iteration), 10, int64_t{1000} * count(iteration)}}};
}

void FakeJvm::iterate(int next) {
  iteration = next;
  clock += seconds_an_iteration;
  if (failing_commands.contains(next)) throw Failure("The command failed.", "its log");
}

std::optional<Sample> FakeJvm::sample(int at, int /*baseline*/) {
  if (at == dies_at) throw Failure("The target died.", "");
  Sample sample{.iteration = at, .families = counts_now(), .loaded = 10, .unloaded = 10};
  adjust_sample(sample);
  return sample;
}

LoaderCounts FakeJvm::recount() {
  ++recounts;
  LoaderCounts now = counts_now();
  if (count_after_waiting) now[kType].loaders = *count_after_waiting;
  return now;
}

std::vector<Family> FakeJvm::examine(int /*at*/, std::span<const std::string> types,
                                     const std::vector<Family>* /*earlier*/) {
  if (!can_dump) throw Obstacle("The disk is full.");
  ++dumps;
  std::vector<Family> families;
  for (const auto& [type, counted] : counts_now()) {
    const int held = strong ? strong(type, iteration) : counted.loaders;
    Family family{.type = type,
                  .name = type + " (plugin.jar)",
                  .strong = held,
                  .soft = counted.loaders - held};
    if (std::ranges::count(types, type) > 0 && held > 1) {
      family.suspects = held - 1;
      family.pins = {{.cause = "static-field",
                      .suspect = "Host.list",
                      .loaders = held - 1,
                      .fingerprint = "v1:list",
                      .route = "list"}};
      adjust_family(family);
    }
    families.push_back(family);
  }
  return families;
}

std::optional<verdict::Mishap> FakeJvm::diagnose(const std::string& /*log_tail*/) {
  if (iteration != dies_at) return std::nullopt;
  return verdict::Mishap{"The target died.", dies_of_metaspace};
}

std::optional<std::vector<Family>> FakeJvm::post_mortem(int at,
                                                        std::span<const std::string> types) {
  if (!leaves_dump) return std::nullopt;
  --iteration;  // The heap is as at the last sample.
  return examine(at, types, nullptr);
}

void FakeJvm::describe(verdict::Evidence& known) {
  known.max_metaspace = max_metaspace;
  known.expires_at = expires_at;
}

std::string note_kinds(const verdict::Judgement& judgement) {
  std::set<std::string> kinds;
  for (const Note& note : judgement.notes) kinds.emplace(name_of(note.kind));
  std::string text;
  for (const std::string& kind : kinds) text += (text.empty() ? "" : " ") + kind;
  return text;
}

}  // namespace leakloop::test
