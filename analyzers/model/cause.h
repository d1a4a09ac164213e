#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace leakloop {

// The kind of a pin. Its name is public, and goes into fingerprints.
enum class Cause : uint8_t {
  kShutdownHook,
  kRunningThread,
  kTimerTask,
  kScheduledTask,
  kJmxListener,
  kMbean,
  kJdbcDriver,
  kSecurityProvider,
  kRmiExport,
  kJvmDefault,
  kLoggingHandler,
  kLoggingLevel,
  kBeanIntrospector,
  kPropertyEditor,
  kSerializationCache,
  kImageioRegistry,
  kAwtAppContext,
  kResourceBundle,
  kCleanerAction,
  kClassTransformer,
  kThreadGroup,
  kLibraryCache,
  kClassValue,
  kThreadLocal,
  kExceptionBacktrace,
  kWeakMapValue,
  kInheritedAccessControlContext,
  kChildLoader,
  kContextClassLoader,
  kPredecessorChain,
  kOtherLoader,
  kJniGlobal,
  kStackLocal,
  kStaticField,
  kInstanceField,
};

std::string_view name_of(Cause cause);
std::optional<Cause> cause_named(std::string_view name);

// What a person must do about a pin. Most causes have only one remedy.
enum class Remedy : uint8_t {
  kOfItsCause,
  kStopThread,
  kStopVirtualThread,
  kShutDownExecutor,
  kCancelTimer,
  kUndoCallToJdk,
  kRestoreValue,
  kLoadProviderOnce,
  kReleaseLogFactory,
  kClearTypeFactory,
  kSeparateElResolvers,
  kClearIntrospectionResults,
  kRemoveGroovyClasses,
  // These are only for plain objects.
  kCutChain,
  kBoundQueue,
  kSpeedUpConsumer,
  kDeleteFilesAtOnce,
  kShareFastThreadLocal,
  kClearInlineMocks,
  kCloseContext,
};

}  // namespace leakloop
