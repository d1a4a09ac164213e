#include "analyzers/model/finding.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

namespace leakloop {
namespace {

constexpr int kSeveralLoaders = 3;

auto claim_to_speak(const Finding::Member& member) {
  const Pin& pin = *member.pin;
  return std::tuple(pin.fingerprint == finding_of(pin), !pin.carried, pin.loaders,
                    pin.pile ? pin.pile->cost.bytes() : 0);
}

int most_held(const Finding& finding) {
  int most = 0;
  for (const auto& [leak, pin] : finding.members) most = std::max(most, pin->loaders);
  return most;
}

// What a leak frees includes the loaders that it carries, so their own leaks are not added.
void add_up_cost(Finding& finding) {
  std::map<const Leak*, int> held;
  for (const auto& [leak, pin] : finding.members) {
    if (const std::optional<Pile>& pile = pin->pile) {
      finding.heap_bytes += pile->cost.heap_bytes;
    } else if (!pin->carried || finding.pin().carried) {
      held[leak] = std::max(held[leak], pin->loaders);
    }
  }
  for (const auto& [leak, loaders] : held) {
    const double share =
        std::clamp(static_cast<double>(loaders) / std::max(1, leak->loaders), 0., 1.);
    const auto part_of = [&](int64_t whole) {
      return std::llround(share * static_cast<double>(whole));
    };
    finding.loaders = static_cast<int>(
        std::clamp<int64_t>(finding.loaders + part_of(leak->freed_loaders), 0, kLargestCount));
    finding.heap_bytes += part_of(leak->retained_bytes);
    if (leak->metaspace_bytes) {
      finding.metaspace_bytes =
          finding.metaspace_bytes.value_or(0) + part_of(*leak->metaspace_bytes);
    }
    // Pins that hold more loaders together than there are must have some in common.
    const auto overlaps = [&](const Pin& other) {
      return std::ranges::count(finding.members, &other, &Finding::Member::pin) == 0 &&
             other.loaders > leak->loaders - loaders && 2 * other.loaders > loaders;
    };
    finding.shares_loaders = finding.shares_loaders || std::ranges::any_of(leak->pins, overlaps);
  }
}

double classes_freed(const Finding& finding) {
  const Leak& leak = finding.leak();
  return static_cast<double>(leak.freed_classes) * finding.pin().loaders /
         std::max(1, leak.loaders);
}

// What has filled a heap comes first, and tests seldom fill the metaspace. A single dump has no
// sizes of metaspace, for which the number of classes then stands.
auto weight_of(const Finding& finding) {
  const Pile pile = finding.pin().pile.value_or(Pile());
  const int64_t all_bytes =
      finding.heap_bytes + pile.cost.direct_bytes + finding.metaspace_bytes.value_or(0);
  return std::tuple(finding.pin().suite ? all_bytes : pile.bulk.value_or(Pile::Bulk()).bytes,
                    finding.pin().state || most_held(finding) > 1,
                    finding.metaspace_bytes.value_or(0), classes_freed(finding),
                    finding.heap_bytes + pile.cost.direct_bytes, finding.pin().loaders);
}

// A run leaves out what does not grow. A single dump can only tell what is far smaller than the
// rest.
bool is_minor_beside(const Finding& greatest, const Finding& finding) {
  constexpr double kNegligibleShare = 0.01;
  if (finding.pin().state || most_held(greatest) < kSeveralLoaders) return false;
  return most_held(finding) == 1 ||
         (2 * most_held(finding) <= most_held(greatest) &&
          classes_freed(finding) < kNegligibleShare * classes_freed(greatest));
}

// A field with many culprits is one thing to fix. Each still has its fingerprint, so that a gate
// which accepts them stops one more.
void merge_crowds(std::vector<Finding>& findings) {
  constexpr size_t kMostApart = 8;
  std::map<std::tuple<std::string_view, Cause, std::string_view>, std::vector<Finding*>> by_field;
  for (Finding& finding : findings) {
    const Pin& pin = finding.pin();
    if (pin.jar != kJdkSource && pin.cause != Cause::kRunningThread)
      by_field[{finding.leak().target, pin.cause, pin.suspect}].push_back(&finding);
  }
  for (const auto& [field, crowd] : by_field) {
    if (crowd.size() <= kMostApart) continue;
    for (Finding* other : std::span(crowd).subspan(1))
      std::ranges::move(std::exchange(other->members, {}),
                        std::back_inserter(crowd.front()->members));
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.members.empty(); });
}

}  // namespace

std::vector<Finding> findings_of(std::span<const Leak> leaks) {
  std::vector<Finding> findings;
  std::map<std::pair<std::string_view, std::string_view>, size_t> places;
  for (const Leak& leak : leaks) {
    for (const Pin& pin : leak.pins) {
      const auto [place, is_new] =
          places.try_emplace({leak.target, finding_of(pin)}, findings.size());
      if (is_new) findings.emplace_back();
      findings[place->second].members.push_back({&leak, &pin});
    }
  }
  for (Finding& finding : findings)
    std::ranges::stable_sort(finding.members, std::greater(), claim_to_speak);
  merge_crowds(findings);
  for (Finding& finding : findings) add_up_cost(finding);
  std::ranges::stable_sort(findings, std::greater(), weight_of);
  for (Finding& finding : findings) finding.is_minor = is_minor_beside(findings.front(), finding);
  std::ranges::stable_sort(findings, {}, &Finding::is_minor);
  return findings;
}

}  // namespace leakloop
