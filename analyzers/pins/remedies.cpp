#include "analyzers/pins/remedies.h"

#include <algorithm>

#include "support/text.h"

namespace leakloop::pins {
namespace {

// The JDK's fields that hold one setting for all, each with the method that replaces it.
struct Setting {
  std::string field;  // A glob.
  Api api;
};

const Setting* setting_on(const Diagnosis& diagnosis) {
  static const std::vector<Setting> kSettings{
      {"java.util.logging.Handler.filter", {{"java.util.logging.*.setFilter"}, "installed"}},
      {"java.util.logging.Handler.formatter", {{"java.util.logging.*.setFormatter"}, "installed"}},
      {"java.lang.Thread.uncaughtExceptionHandler",
       {{"java.lang.Thread.setUncaughtExceptionHandler"}, "installed"}},
      {"java.lang.System.in", {{"java.lang.System.setIn"}, "installed"}},
      {"java.net.ResponseCache.theResponseCache",
       {{"java.net.ResponseCache.setDefault"}, "installed"}},
      {"javax.net.ssl.*.default*", {{"javax.net.ssl.*.setDefault*"}, "installed"}},
  };
  for (const Hop& hop : diagnosis.trail.hops) {
    const auto setting = std::ranges::find_if(
        kSettings, [&](const Setting& each) { return matches_glob(each.field, hop.link->name); });
    if (setting != kSettings.end()) return &*setting;
  }
  return nullptr;
}

// A static field that refers straight to the leaked object had another value before.
bool replaces_value(const Diagnosis& diagnosis) {
  if (!is_plain_reference(diagnosis.cause())) return false;
  if (diagnosis.is_jdk_suspect) return setting_on(diagnosis) != nullptr;
  return diagnosis.cause() == Cause::kStaticField && diagnosis.leftover != kNoLeftover &&
         diagnosis.suspect_hop == diagnosis.first_telling_hop &&
         diagnosis.suspect_hop + 1 == diagnosis.trail.hops.size();
}

}  // namespace

Remedy remedy_for(const Attribution& attribution) {
  using enum ThreadProfile::Owner;
  const Diagnosis& diagnosis = *attribution.diagnosis;
  const ThreadProfile* thread = attribution.thread;
  const Remedy usual = diagnosis.mechanism->remedy;
  if (thread != nullptr && thread->is_leaked() && usual != Remedy::kStopVirtualThread) {
    if (thread->owner == kLeakedExecutor) return Remedy::kShutDownExecutor;
    return thread->owner == kLeakedTimer ? Remedy::kCancelTimer : Remedy::kStopThread;
  }
  if (replaces_value(diagnosis)) return Remedy::kRestoreValue;
  const bool is_beyond_reach = is_plain_reference(diagnosis.cause()) && diagnosis.is_jdk_suspect;
  return is_beyond_reach ? Remedy::kUndoCallToJdk : usual;
}

const Api& api_behind(const Attribution& attribution) {
  static const Api kOfExecutors{
      {"java.util.concurrent.Executors.new*", "java.util.concurrent.*ThreadPoolExecutor.<init>",
       "java.util.concurrent.ForkJoinPool.<init>"},
      "created"};
  static const Api kOfTimers{{"java.util.Timer.<init>", "kotlin.concurrent.TimersKt.timer"},
                             "created"};
  switch (remedy_for(attribution)) {
    case Remedy::kStopThread:
      return mechanism_marked_by(mark::kVirtualThread)->api;
    case Remedy::kShutDownExecutor:
      return kOfExecutors;
    case Remedy::kCancelTimer:
      return kOfTimers;
    case Remedy::kRestoreValue:
      if (const Setting* setting = setting_on(*attribution.diagnosis)) return setting->api;
      [[fallthrough]];
    default:
      return attribution.diagnosis->mechanism->api;
  }
}

const Link* holder_of(const Attribution& attribution) {
  return attribution.thread == nullptr ? attribution.diagnosis->key_holder
                                       : attribution.thread->holder;
}

}  // namespace leakloop::pins
