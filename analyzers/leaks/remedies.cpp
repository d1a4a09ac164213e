#include "analyzers/leaks/remedies.h"

#include <fmt/format.h>

#include "support/text.h"

namespace leakloop::leaks {
namespace {

const Remedy& remedy_for_leaked(const ThreadProfile& thread) {
  static const Remedy kThread{"{thread} is never stopped. It runs {culprit}.",
                              "Stop it and join it on shutdown.",
                              cause_marked_by(mark::kVirtualThread)->remedy.calls, "started"};
  static const Remedy kExecutor{
      "{thread} never ends, since its executor in {holder} is never shut down.",
      "Call shutdown() or shutdownNow() on the executor when the code that made it is unloaded.",
      {"java.util.concurrent.Executors.new*", "java.util.concurrent.*ThreadPoolExecutor.<init>",
       "java.util.concurrent.ForkJoinPool.<init>"},
      "created"};
  static const Remedy kTimer{"{thread} never ends, since its Timer in {holder} is never cancelled.",
                             "Call cancel() on the Timer when the code that made it is unloaded.",
                             {"java.util.Timer.<init>", "kotlin.concurrent.TimersKt.timer"},
                             "created"};
  if (thread.owner == ThreadProfile::Owner::kLeakedExecutor) return kExecutor;
  return thread.owner == ThreadProfile::Owner::kLeakedTimer ? kTimer : kThread;
}

std::string thread_words(const Attribution& attribution) {
  if (attribution.thread == nullptr) return "A thread or a class loader";
  const std::string& name = attribution.thread->name;
  return name.empty() ? "A thread" : fmt::format("Thread \"{}\"", name);
}

}  // namespace

const Remedy& remedy_for(const Attribution& attribution) {
  static const Remedy kInsideTheJdk{
      "The JDK keeps {culprit}, in {suspect}.",
      "Find the call that handed it to the JDK, and undo that on shutdown, as by closing or "
      "unregistering what the call returned."};
  const Diagnosis& diagnosis = *attribution.diagnosis;
  const bool is_virtual = diagnosis.cause == cause_marked_by(mark::kVirtualThread);
  if (attribution.thread != nullptr && attribution.thread->is_leaked() && !is_virtual)
    return remedy_for_leaked(*attribution.thread);
  const bool is_beyond_reach = is_plain_reference(*diagnosis.cause) && diagnosis.is_jdk_suspect;
  return is_beyond_reach ? kInsideTheJdk : diagnosis.cause->remedy;
}

const Link* holder_of(const Attribution& attribution) {
  return attribution.thread == nullptr ? attribution.diagnosis->key_holder
                                       : attribution.thread->holder;
}

void add_words(const Attribution& attribution, Pin& pin) {
  const Remedy& remedy = remedy_for(attribution);
  const Link* holder = holder_of(attribution);
  std::string headline(remedy.headline);
  if (constexpr std::string_view kPhrase = " in {holder}";
      holder == nullptr && contains(headline, kPhrase))
    headline.erase(headline.find(kPhrase), kPhrase.size());
  const bool names_culprit = contains(headline, "{culprit}");
  if (names_culprit && pin.culprit.empty()) headline = "{suspect} keeps an old class loader.";
  if (!names_culprit && !pin.culprit.empty() && holder == nullptr &&
      !contains(pin.suspect, pin.culprit))
    headline += " It holds {culprit}.";
  const auto fill = [&](std::string_view text) {
    return fmt::format(fmt::runtime(text), fmt::arg("suspect", pin.suspect),
                       fmt::arg("culprit", pin.culprit),
                       fmt::arg("thread", thread_words(attribution)),
                       fmt::arg("holder", holder == nullptr ? "" : holder->name));
  };
  pin.headline = fill(headline);
  pin.advice = fill(remedy.advice);
}

}  // namespace leakloop::leaks
