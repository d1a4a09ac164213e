#include "reports/remedies.h"

#include <fmt/format.h>

#include "reports/object_wording.h"
#include "reports/site_wording.h"
#include "reports/suite_wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

// {suspect}, {culprit} and {thread} stand for those of the pin, and {holder} for the field that
// holds its ThreadLocal, ClassValue or executor.
struct RemedyWords {
  std::string_view headline;
  std::string_view advice;
};

constexpr std::string_view kCacheHeadline = "The cache {suspect} holds {culprit}.";

RemedyWords words_for(Cause cause) {
  using enum Cause;
  switch (cause) {
    case kShutdownHook:
      return {"{culprit} is held by a shutdown hook that is never removed.",
              "Call Runtime.removeShutdownHook when the code that added the hook is unloaded."};
    case kRunningThread:
      return {"{thread} never stops running {culprit}.",
              "Make that code return on shutdown, or cancel the task that runs it."};
    case kTimerTask:
      return {"The timer task {culprit} is never cancelled.",
              "Cancel the Timer, or cancel the task and call Timer.purge()."};
    case kScheduledTask:
      return {"{culprit} is held by a scheduled task, which stays in the queue of {suspect}.",
              "Cancel the task and call purge() on its executor, or shut the executor down."};
    case kJmxListener:
      return {"The JMX listener {culprit} is never removed.",
              "Call removeNotificationListener on shutdown."};
    case kMbean:
      return {"The MBean {culprit} is never unregistered.",
              "Call MBeanServer.unregisterMBean on shutdown."};
    case kJdbcDriver:
      return {"The JDBC driver {culprit} is never deregistered.",
              "Call DriverManager.deregisterDriver on shutdown, from a class of the same loader."};
    case kSecurityProvider:
      return {"The security provider {culprit} is never removed.",
              "Call Security.removeProvider on shutdown, or let the host load the provider."};
    case kRmiExport:
      return {"The remote object {culprit} is never unexported.",
              "Call UnicastRemoteObject.unexportObject on shutdown."};
    case kJvmDefault:
      return {"{culprit} stays installed for the whole JVM, in {suspect}.",
              "On shutdown, put back what was there before, with the call that installed it. The "
              "URL stream handler factory can be set only once, so leave that to the host."};
    case kLoggingHandler:
      return {"The log handler {culprit} is never removed.",
              "Call Logger.removeHandler on shutdown."};
    case kLoggingLevel:
      return {"The JDK keeps the log level {culprit} for good.",
              "Do not subclass java.util.logging.Level: JDK 8 keeps every level for good."};
    case kBeanIntrospector:
      return {"The cache of java.beans.Introspector holds {culprit}.",
              "Call Introspector.flushCaches() on shutdown."};
    case kPropertyEditor:
      return {"The property editor {culprit} is never unregistered.",
              "Call PropertyEditorManager.registerEditor(type, null) on shutdown."};
    case kSerializationCache:
      return {"The JDK's cache for serialization holds {culprit}.",
              "Nothing to fix: the JDK drops this cache when the heap runs short."};
    case kImageioRegistry:
      return {"The Image I/O provider {culprit} is never deregistered.",
              "Call IIORegistry.deregisterServiceProvider on shutdown."};
    case kAwtAppContext:
      return {"AWT keeps the context class loader of its first user.",
              "Have the host touch AWT first, as with ImageIO.getCacheDirectory()."};
    case kResourceBundle:
      return {"The cache of ResourceBundle holds {culprit}.",
              "Call ResourceBundle.clearCache(loader) on shutdown."};
    case kCleanerAction:
      return {"The cleaning action {culprit} never runs, since it keeps its own object alive.",
              "Call clean() on shutdown. A cleaning action must not reach its object, not even "
              "through a static field of its own loader."};
    case kClassTransformer:
      return {"The class file transformer {culprit} is never removed.",
              "Call Instrumentation.removeTransformer on shutdown, or let the host load the "
              "library that adds it."};
    case kThreadGroup:
      return {
          "The thread group {culprit} is never destroyed.",
          "Call destroy() on it once its threads have ended, or do without a group of your own. "
          "Before JDK 19, a group stays in its parent until then."};
    case kLibraryCache:
      return {kCacheHeadline, "Flush that cache on shutdown."};
    case kClassValue:
      return {"The ClassValue in {holder} keeps {culprit} on a class that lives longer.",
              "Store the value in a WeakReference or a SoftReference, or call remove(type) on "
              "shutdown."};
    case kThreadLocal:
      return {"The ThreadLocal in {holder} keeps {culprit} on a thread that lives longer.",
              "Call remove() on it in a finally block, on the thread that set it."};
    case kExceptionBacktrace:
      return {"The exception kept in {suspect} remembers {culprit} from its stack trace.",
              "Create it without a stack trace, or do not keep it."};
    case kWeakMapValue:
      return {"In the weak map {suspect}, {culprit} reaches its own key, so the entry never goes.",
              "Hold the value weakly too, or remove the entry on shutdown."};
    case kInheritedAccessControlContext:
      return {"{thread} remembers the code that was on the stack when it was created.",
              "Create it from the host's code, or end it on shutdown."};
    case kChildLoader:
      return {"An old class loader is the parent of one that {suspect} keeps.",
              "Release the child with its parent."};
    case kContextClassLoader:
      return {"{thread} keeps an old class loader as its context class loader.",
              "Restore the thread's context class loader in a finally block, and set it in thread "
              "factories, since a new thread inherits it."};
    case kPredecessorChain:
      return {"Each generation keeps the one before it, through {suspect}.",
              "Hand over only types of the JDK or of the host. If it is a handler or a filter that "
              "this generation replaced, put it back on shutdown."};
    case kOtherLoader:
      return {"Another old class loader holds {culprit}, through {suspect}.",
              "Fix that loader's pins first."};
    case kJniGlobal:
      return {"Native code holds {culprit} by a JNI global reference.",
              "Use NewWeakGlobalRef for cached classes, or call DeleteGlobalRef on shutdown. "
              "JNI_OnUnload is too late: it runs only once the loader has gone."};
    case kStackLocal:
      return {"A local variable of a running method keeps {culprit}, through {suspect}.",
              "Narrow the variable's scope, or clear what it holds on shutdown."};
    case kStaticField:
      return {"{suspect} keeps {culprit}.",
              "Clear {suspect} on shutdown, or remove the old generation's entries from it."};
    case kInstanceField:
      return {"{suspect} keeps {culprit}, in an object that lives longer.",
              "Clear {suspect} on shutdown, or remove the old generation's entries from it."};
  }
  return {};
}

RemedyWords words_for(Remedy remedy, Cause cause) {
  using enum Remedy;
  switch (remedy) {
    case kOfItsCause:
      return words_for(cause);
    case kStopVirtualThread:
      return {"A virtual thread never ends. It runs {culprit}.",
              "Interrupt it and join it on shutdown, or shut its executor down."};
    case kLoadProviderOnce:
      return {"The security provider {culprit} stays in {suspect}, even after it is removed.",
              "This JDK remembers each provider that it has verified. Let the host load the "
              "provider once, or move to a JDK that holds them weakly, such as 17."};
    case kReleaseLogFactory:
      return {kCacheHeadline, "Call LogFactory.release(loader) on shutdown."};
    case kClearTypeFactory:
      return {kCacheHeadline,
              "Call TypeFactory.clearCache() on shutdown, or ObjectMapper.clearCaches() where "
              "Jackson has it."};
    case kSeparateElResolvers:
      return {kCacheHeadline,
              "If that cache is static, all resolvers share it: move to a release of the EL API "
              "that has one for each, such as Jakarta's 5.0.1, or empty it on shutdown. Otherwise "
              "give each application a resolver of its own."};
    case kClearIntrospectionResults:
      return {kCacheHeadline,
              "Call CachedIntrospectionResults.clearClassLoader(loader) on shutdown."};
    case kRemoveGroovyClasses:
      return {kCacheHeadline,
              "Call InvokerHelper.removeClass for each class on shutdown. If that does not help, "
              "as in Groovy 2.4.7, upgrade Groovy."};
    case kStopThread:
      return {"{thread} is never stopped. It runs {culprit}.", "Stop it and join it on shutdown."};
    case kShutDownExecutor:
      return {"{thread} never ends, since its executor in {holder} is never shut down.",
              "Call shutdown() or shutdownNow() on the executor when the code that made it is "
              "unloaded."};
    case kCancelTimer:
      return {"{thread} never ends, since its Timer in {holder} is never cancelled.",
              "Call cancel() on the Timer when the code that made it is unloaded."};
    case kRestoreValue:
      return {"{culprit} stays installed in {suspect}.",
              "Keep the value that it replaces, and put that back on shutdown. Merely clearing it "
              "would lose what other code has set."};
    case kUndoCallToJdk:
      return {"The JDK keeps {culprit}, in {suspect}.",
              "Find the call that handed it to the JDK, and undo that on shutdown, as by closing "
              "or unregistering what the call returned."};
    case kCutChain:
    case kBoundQueue:
    case kSpeedUpConsumer:
    case kDeleteFilesAtOnce:
    case kShareFastThreadLocal:
    case kClearInlineMocks:
    case kCloseContext:
      break;
  }
  return {};
}

// For plain objects, the thread is named in the middle of a sentence.
std::string thread_words(const Pin& pin, const std::optional<std::string>& name) {
  if (pin.pile) return fmt::format("the thread \"{}\"", name.value_or(""));
  if (!name) return "A thread or a class loader";
  return name->empty() ? "A thread" : fmt::format("Thread \"{}\"", *name);
}

std::string filled_in(std::string_view text, const Pin& pin, const Explanation& explanation) {
  return fmt::format(fmt::runtime(text), fmt::arg("suspect", pin.suspect),
                     fmt::arg("culprit", pin.pile && pin.culprit.empty() ? "bytes" : pin.culprit),
                     fmt::arg("thread", thread_words(pin, explanation.thread)),
                     fmt::arg("holder", explanation.key_holder),
                     fmt::arg("inner_holder", explanation.inner_holder),
                     fmt::arg("other_holder", explanation.other_holder));
}

}  // namespace

std::string headline_of(const Pin& pin) {
  if (!pin.explanation)
    return pin.headline.empty() ? pin.suspect + " keeps old class loaders." : pin.headline;
  const Explanation& explanation = *pin.explanation;
  if (pin.suite && explanation.fault == Explanation::Fault::kFinishedTests)
    return suite_line(pin, *pin.suite);
  if (pin.pile)
    return filled_in(headline_pattern(pin, *pin.pile, explanation.remedy), pin, explanation);
  std::string headline(words_for(explanation.remedy, pin.cause).headline);
  const bool has_holder = !explanation.key_holder.empty();
  if (constexpr std::string_view kPhrase = " in {holder}";
      !has_holder && contains(headline, kPhrase))
    headline.erase(headline.find(kPhrase), kPhrase.size());
  const bool names_culprit = contains(headline, "{culprit}");
  if (names_culprit && !explanation.holds_culprit)
    headline = "{suspect} keeps an old class loader.";
  if (!names_culprit && explanation.holds_culprit && !has_holder &&
      !contains(pin.suspect, pin.culprit))
    headline += " It holds {culprit}.";
  // A thread is to be ended whatever field its path goes through.
  if (pin.jar != kJdkSource && !explanation.thread && !has_holder &&
      !contains(headline, "{suspect}"))
    headline += " The field is {suspect}.";
  return filled_in(headline, pin, explanation);
}

std::string title_of(const Pin& pin) {
  if (pin.culprit.empty()) return pin.suspect;
  // A running thread is to be ended, whichever field its path goes through.
  if (pin.jar == kJdkSource || pin.cause == Cause::kRunningThread) return pin.culprit;
  return fmt::format("{}, which holds {}", pin.suspect, pin.culprit);
}

std::string advice_of(const Pin& pin) {
  if (!pin.explanation) return pin.advice;
  const Remedy remedy = pin.explanation->remedy;
  const std::string advice = filled_in(
      pin.pile ? advice_pattern(pin, *pin.pile, remedy) : words_for(remedy, pin.cause).advice, pin,
      *pin.explanation);
  return advice + advice_from_code(pin, *pin.explanation);
}

std::string usual_advice_for(Cause cause, bool is_of_objects) {
  Pin any{.cause = cause, .suspect = "the field", .explanation = Explanation()};
  if (is_of_objects) any.pile.emplace();
  return advice_of(any);
}

std::string lack_of_sites(const Pin& pin) {
  if (!pin.explanation) return pin.sites_missing;
  const Explanation& explanation = *pin.explanation;
  if (!pin.sites.empty())
    return pin.sites.front().line == 0 ? "Its class was compiled without line numbers." : "";
  if (!explanation.unread_class.empty()) {
    return fmt::format("The class file of {} cannot be read: {}.", explanation.unread_class,
                       explanation.why_unread);
  }
  return explanation.sought_sites ? "No code that was read makes or registers it directly." : "";
}

}  // namespace leakloop::reports
