#include "reports/object_wording.h"

#include <cmath>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

struct Patterns {
  std::string_view headline;
  std::string_view advice;
};

Patterns patterns_by_cause(Cause cause) {
  using enum Cause;
  switch (cause) {
    case kThreadLocal:
      return {"The ThreadLocal in {suspect} keeps ever more {culprit}, on threads that live on.",
              "Call remove() on it in a finally block, or empty its value after each use."};
    case kWeakMapValue:
      return {
          "In the weak map {suspect}, each {culprit} reaches its own key, so no entry ever goes.",
          "Have the value refer to its key weakly or not at all, or remove each entry when you "
          "are done with it."};
    case kScheduledTask:
      return {"The queue of the scheduler in {suspect} keeps ever more {culprit}.",
              "Cancel each task that is no longer needed, and call setRemoveOnCancelPolicy(true): "
              "a cancelled task otherwise stays in the queue until its time comes."};
    case kTimerTask:
      return {"The Timer in {suspect} keeps ever more {culprit}.",
              "Cancel each task that is no longer needed, and call Timer.purge()."};
    case kShutdownHook:
      return {"Ever more shutdown hooks are added, with {culprit}.",
              "Add one hook for all, or call Runtime.removeShutdownHook when its work is done."};
    case kThreadGroup:
      return {"Ever more thread groups are made, and none is destroyed. Each is a {culprit}.",
              "Call destroy() on each once its threads have ended, or share one. Before JDK 19, a "
              "group stays in its parent until then."};
    case kStackLocal:
      return {"A local variable in {suspect} keeps ever more {culprit}.",
              "Empty it as its loop goes on, or give it a limit."};
    default:
      return {};
  }
}

Patterns patterns_for(const Pin& pin, const Pile& pile, Remedy remedy) {
  using enum Remedy;
  switch (remedy) {
    case kStopThread:
      return {pin.culprit.empty()
                  ? "Ever more threads are started, and none ends. One is {thread}."
                  : "Ever more threads run {culprit}, and none ends. One is {thread}.",
              "Make each thread return once its work is done, or run the work on one pool of a "
              "fixed size."};
    case kShutDownExecutor:
      return {"Ever more executors are made, and none is shut down. One has {thread}.",
              "Call shutdown() on each in a finally block, or share one executor."};
    case kCancelTimer:
      return {"Ever more Timers are made, and none is cancelled. One has {thread}.",
              "Call cancel() on each, or share one Timer."};
    case kCutChain:
      return {"{suspect} keeps an ever longer chain of {culprit}.",
              "Clear the link to the one before when it is no longer needed, or cut the chain at "
              "some length."};
    case kBoundQueue:
      return {"The queue of the executor in {suspect} keeps ever more {culprit}.",
              "Find out why its threads are stuck or too slow, and give the queue a capacity."};
    case kSpeedUpConsumer:
      return {"The queue in {suspect} keeps ever more {culprit}.",
              "Find out why its consumer is stuck or too slow, and give the queue a capacity that "
              "the heap can hold."};
    case kDeleteFilesAtOnce:
      return {"File.deleteOnExit keeps the name of each file until the JVM exits.",
              "Delete each file when you are done with it, and do not call deleteOnExit."};
    case kShareFastThreadLocal:
      return {
          "Ever more of Netty's FastThreadLocals are made, and each lengthens {suspect} for good.",
          "Keep the FastThreadLocal in a static field, or use a ThreadLocal."};
    case kClearInlineMocks:
      return {
          "Mockito keeps ever more inline mocks in {suspect}, since their stubs and recorded "
          "calls lead back to them.",
          "Call Mockito.framework().clearInlineMocks() when each test has ended."};
    case kCloseContext:
      return {"Ever more Spring contexts are started and never closed, and {suspect} keeps them.",
              "Call close() on the context that SpringApplication.run returns."};
    default:
      break;
  }
  if (pile.bulk && pin.cause == Cause::kStackLocal) {
    return {"A local variable in {suspect} has filled the heap with {culprit}.",
            "Work through the data in parts, or refuse so large a request. If the method is a loop "
            "that goes on, empty the variable as it goes."};
  }
  if (const Patterns known = patterns_by_cause(pin.cause); !known.headline.empty()) return known;
  if (remedy == kUndoCallToJdk || pin.jar == kJdkSource) {
    return {"The JDK keeps ever more {culprit}, in {suspect}.",
            "Find the call that hands each to the JDK, and undo it, as by closing or "
            "unregistering what the call returned."};
  }
  if (pile.unit == Pile::Unit::kBytes)
    return {"The buffer in {suspect} grows ever longer.",
            "Empty it after each use, or cut it at some length."};
  return {"{suspect} keeps ever more {culprit}.",
          pile.cost.descriptors > 0
              ? "Close each entry and remove it from {suspect} when you are done with it."
              : "Remove each entry from {suspect} when you are done with it, or give it a limit."};
}

// What the objects take beside the heap.
std::vector<std::string> other_costs(const Cost<int64_t>& cost) {
  std::vector<std::string> parts;
  if (cost.direct_bytes > 0)
    parts.push_back(format_bytes(static_cast<double>(cost.direct_bytes)) + " of direct buffers");
  if (cost.threads > 0) parts.push_back(count_of(cost.threads, "thread"));
  if (cost.descriptors > 0) parts.push_back(count_of(cost.descriptors, "descriptor"));
  return parts;
}

}  // namespace

std::string headline_pattern(const Pin& pin, const Pile& pile, Remedy remedy) {
  if (pin.explanation.value_or(Explanation()).fault != Explanation::Fault::kAssertedObject)
    return std::string(patterns_for(pin, pile, remedy).headline);
  if (pile.unit == Pile::Unit::kThreads) return "The object is kept by {thread}, which runs on.";
  std::string holder = "{suspect}";
  if (pin.cause == Cause::kThreadLocal) holder = "The ThreadLocal in {suspect}";
  if (pin.cause == Cause::kStackLocal) holder = "A local variable in {suspect}";
  return holder + " keeps the {culprit}.";
}

std::string advice_pattern(const Pin& pin, const Pile& pile, Remedy remedy) {
  const bool has_far_limit = pin.limit.entries && pin.limit.size <= *pin.limit.entries;
  if (has_far_limit && pin.state == PinState::kGrowing)
    return "Lower its limit, or give the JVM the heap for it.";
  std::string advice(patterns_for(pin, pile, remedy).advice);
  const Explanation explanation = pin.explanation.value_or(Explanation());
  const bool is_plain =
      remedy == Remedy::kOfItsCause && patterns_by_cause(pin.cause).advice.empty();
  if (is_plain && explanation.fault == Explanation::Fault::kFinishedTests)
    advice = "When each test ends, take out of {suspect} what the test has put there.";
  if (is_plain && explanation.fault == Explanation::Fault::kAssertedObject)
    advice = "Take it out of {suspect} when you are done with it.";
  if (explanation.is_on_a_stack && pin.cause != Cause::kStackLocal)
    advice +=
        " Only a running method keeps it: if it belongs to one request, work through that in "
        "parts.";
  if (!explanation.other_holder.empty())
    advice += " Do the same for {other_holder}, which has them too.";
  if (pile.bulk && pile.bulk->holders > 1)
    advice += fmt::format(
        " There are {} such holders. If that is too many, look at what makes and keeps those.",
        with_separators(pile.bulk->holders));
  if (!explanation.inner_holder.empty())
    advice +=
        " If the number of entries is right, look at {inner_holder}, which has most of their bytes "
        "and no limit.";
  return advice;
}

std::string amount_in(const Pile& pile, double amount) {
  if (pile.unit == Pile::Unit::kBytes) return format_bytes(amount);
  const int64_t count = std::llround(amount);
  const bool is_of_threads = pile.unit == Pile::Unit::kThreads;
  if (count == 1) return is_of_threads ? "a thread" : "an entry";
  return with_separators(count) + (is_of_threads ? " threads" : " entries");
}

std::string pace_line(const Pin& pin, const Pile& pile, std::string_view verb,
                      std::string_view step) {
  const bool is_rare = pile.per_iteration < 0.75;
  const std::string pace =
      is_rare ? fmt::format("{} every {:.3g} {}s", amount_in(pile, 1),
                            std::round(10 / std::max(pile.per_iteration, 1e-3)) / 10, step)
              : fmt::format("{} in each {}", amount_in(pile, pile.per_iteration), step);
  if (pile.unit == Pile::Unit::kBytes) {
    return fmt::format("{} {} {} ({} so far).", pin.suspect, verb, pace,
                       amount_in(pile, static_cast<double>(pile.count)));
  }
  const std::string so_far = with_separators(pile.count) + " so far";
  if (pile.unit == Pile::Unit::kThreads) {
    return fmt::format("The JVM {} {} ({}){}.", verb, pace, so_far,
                       pin.culprit.empty() ? "" : ", running " + pin.culprit);
  }
  return fmt::format(
      "{} {} {} ({}, {} each){}.", pin.suspect, verb, pace, so_far,
      format_bytes(pile.cost_per_iteration.bytes() / std::max(pile.per_iteration, 1e-3)),
      pin.culprit.empty() ? "" : ", of " + pin.culprit);
}

std::string cost_line(const Pile& pile, int64_t heap_bytes) {
  std::vector<std::string> parts = other_costs(pile.cost);
  const bool takes_only_heap = parts.empty();
  parts.push_back(format_bytes(static_cast<double>(heap_bytes)) + " of heap");
  std::string line = fmt::format("Fixing it frees {}.", fmt::join(parts, " and "));
  if (pile.bulk && 2 * heap_bytes < pile.bulk->bytes)
    line += " Something else keeps the rest of its entries too.";
  // Whatever else it takes runs out long before the heap does.
  if (pile.fills_heap_at && takes_only_heap)
    line += fmt::format(" The heap will be full at about iteration {}.",
                        with_separators(*pile.fills_heap_at));
  return line;
}

}  // namespace leakloop::reports
