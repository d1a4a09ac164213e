#include "analyzers/pins/remedies.h"

namespace leakloop::pins {

Remedy remedy_for(const Attribution& attribution) {
  using enum ThreadProfile::Owner;
  const Diagnosis& diagnosis = *attribution.diagnosis;
  const ThreadProfile* thread = attribution.thread;
  const Remedy usual = diagnosis.mechanism->remedy;
  if (thread != nullptr && thread->is_leaked() && usual != Remedy::kStopVirtualThread) {
    if (thread->owner == kLeakedExecutor) return Remedy::kShutDownExecutor;
    return thread->owner == kLeakedTimer ? Remedy::kCancelTimer : Remedy::kStopThread;
  }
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
    default:
      return attribution.diagnosis->mechanism->api;
  }
}

const Link* holder_of(const Attribution& attribution) {
  return attribution.thread == nullptr ? attribution.diagnosis->key_holder
                                       : attribution.thread->holder;
}

}  // namespace leakloop::pins
