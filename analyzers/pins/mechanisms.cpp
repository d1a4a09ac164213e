#include "analyzers/pins/mechanisms.h"

#include <algorithm>

#include "support/text.h"

namespace leakloop::pins {
namespace {

Mechanism library_cache(std::vector<std::string_view> marks, Remedy remedy) {
  return {.cause = Cause::kLibraryCache,
          .marks = std::move(marks),
          .blame = Blame::kMarkedField,
          .culprits = Culprits::kTogether,
          .remedy = remedy};
}

}  // namespace

// To add a cause, add a row above the more general ones that its paths also fit.
std::span<const Mechanism> mechanisms() {
  using enum Blame;
  using enum Cause;
  using enum Culprits;
  static const std::vector<Mechanism> kMechanisms{
      {.cause = kShutdownHook,
       .marks = {"java.lang.ApplicationShutdownHooks.hooks"},
       .api = {{"java.lang.Runtime.addShutdownHook", "scala.sys.*.addShutdownHook"}}},
      // A virtual thread that sleeps is also a task of one of the JDK's executors.
      {.cause = kRunningThread,
       .marks = {mark::kVirtualThread},
       .jdk_field = "java.lang.Thread.target",
       .api = {{"java.lang.Thread.start", "kotlin.concurrent.ThreadsKt.thread*",
                "*.Thread$Builder*.start", "java.lang.Thread.startVirtualThread",
                "*.DefaultGroovyStaticMethods.start*", "java.util.concurrent.Executor*.submit",
                "java.util.concurrent.Executor*.execute"},
               "started"},
       .remedy = Remedy::kStopVirtualThread},
      {.cause = kTimerTask,
       .marks = {"java.util.TaskQueue.queue", "java.util.TimerThread.mainLoop"},
       .blame = kLastOwnField,
       .jdk_field = "java.util.TaskQueue.queue",
       .api = {{"java.util.Timer.schedule*"}, "scheduled"}},
      {.cause = kScheduledTask,
       .marks = {"java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.queue",
                 "java.util.concurrent.DelayScheduler.*"},
       .blame = kLastOwnField,
       .jdk_field = "java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.queue",
       .api = {{"java.util.concurrent.*.schedule*"}, "scheduled"}},
      {.cause = kRunningThread,
       .marks = {mark::kRunsLeftoversCode},
       .jdk_field = "java.lang.Thread.target",
       .api = {{"java.lang.Thread.start", "kotlin.concurrent.ThreadsKt.thread*",
                "*.Thread$Builder*.start", "java.lang.Thread.startVirtualThread",
                "*.DefaultGroovyStaticMethods.start*", "java.util.concurrent.*Executor*.submit",
                "java.util.concurrent.*Executor*.execute"},
               "started"}},
      {.cause = kJmxListener,
       .marks = {"sun.management.NotificationEmitterSupport.listenerList",
                 "javax.management.NotificationBroadcasterSupport.listenerList"},
       .api = {{"*.addNotificationListener"}}},
      {.cause = kMbean,
       .marks = {"com.sun.jmx.mbeanserver.NamedObject.object"},
       .api = {{"*.registerMBean"}}},
      {.cause = kJdbcDriver,
       .marks = {"java.sql.DriverManager.registeredDrivers"},
       .api = {{"java.sql.DriverManager.registerDriver"}}},
      {.cause = kSecurityProvider,
       .marks = {"sun.security.jca.ProviderConfig.provider"},
       .jdk_field = "sun.security.jca.Providers.providerList",
       .api = {{"java.security.Security.addProvider", "java.security.Security.insertProviderAt"}}},
      {.cause = kSecurityProvider,
       .marks = {"javax.crypto.JceSecurity.verificationResults"},
       .api = {{"java.security.Security.addProvider", "java.security.Security.insertProviderAt"}},
       .remedy = Remedy::kLoadProviderOnce},
      {.cause = kRmiExport,
       .marks = {"sun.rmi.transport.ObjectTable.objTable",
                 "sun.rmi.transport.ObjectTable.implTable"},
       .jdk_field = "sun.rmi.transport.ObjectTable.objTable",
       .api = {{"java.rmi.server.UnicastRemoteObject.exportObject"}, "exported"}},
      {.cause = kJvmDefault,
       .marks = {"java.net.Authenticator.theAuthenticator",
                 "java.net.ProxySelector.theProxySelector",
                 "java.lang.Thread.defaultUncaughtExceptionHandler", "java.lang.System.props",
                 "java.net.URL.factory", "java.net.URL.handlers",
                 "java.net.CookieHandler.cookieHandler", "java.lang.System.out",
                 "java.lang.System.err"},
       .api = {{"java.net.*.setDefault", "java.lang.Thread.setDefaultUncaughtExceptionHandler",
                "java.lang.System.getProperties", "java.lang.System.setOut",
                "java.lang.System.setErr", "java.net.URL.setURLStreamHandlerFactory"},
               "installed"}},
      {.cause = kJvmDefault,
       .marks = {"java.util.logging.Logger.filter",
                 "java.util.logging.Logger$ConfigurationData.filter"},
       .jdk_field = "java.util.logging.Logger.filter",
       .api = {{"java.util.logging.Logger.setFilter"}, "installed"},
       .remedy = Remedy::kRestoreValue},
      {.cause = kLoggingHandler,
       .marks = {"java.util.logging.Logger.handlers",
                 "java.util.logging.Logger$ConfigurationData.handlers"},
       .jdk_field = "java.util.logging.Logger.handlers",
       .api = {{"java.util.logging.Logger.addHandler"}}},
      {.cause = kLoggingLevel,
       .marks = {"java.util.logging.Level$KnownLevel.*"},
       .jdk_field = "java.util.logging.Level$KnownLevel.nameToLevels"},
      {.cause = kBeanIntrospector,
       .marks = {"java.beans.ThreadGroupContext.beanInfoCache",
                 "com.sun.beans.introspect.ClassInfo.CACHE",
                 "java.beans.Introspector.declaredMethodCache"},
       .jdk_field = "java.beans.ThreadGroupContext.beanInfoCache",
       .culprits = kTogether,
       .api = {{"java.beans.Introspector.getBeanInfo"}, "cached"}},
      {.cause = kPropertyEditor,
       .marks = {"com.sun.beans.finder.PropertyEditorFinder.registry"},
       .api = {{"java.beans.PropertyEditorManager.registerEditor"}}},
      {.cause = kSerializationCache,
       .marks = {"java.io.ObjectStreamClass$Caches.*", "java.io.ClassCache$CacheRef.*"},
       .jdk_field = "java.io.ObjectStreamClass$Caches.localDescs",
       .culprits = kTogether},
      {.cause = kImageioRegistry,
       .marks = {"javax.imageio.spi.ServiceRegistry.categoryMap"},
       .api = {{"javax.imageio.*.registerServiceProvider*",
                "javax.imageio.ImageIO.scanForPlugins"}}},
      {.cause = kAwtAppContext,
       .marks = {"sun.awt.AppContext.contextClassLoader", "java.awt.EventQueue.classLoader"},
       .jdk_field = "sun.awt.AppContext.contextClassLoader",
       .culprits = kTogether},
      {.cause = kResourceBundle,
       .marks = {"java.util.ResourceBundle.cacheList"},
       .culprits = kTogether,
       .api = {{"java.util.ResourceBundle.getBundle"}, "cached"}},
      {.cause = kCleanerAction,
       .marks = {"jdk.internal.ref.CleanerImpl$PhantomCleanableRef.action",
                 "sun.misc.Cleaner.thunk", "jdk.internal.ref.Cleaner.thunk"},
       .jdk_field = "java.lang.ref.Cleaner$Cleanable.action",
       .api = {{"java.lang.ref.Cleaner.register", "sun.misc.Cleaner.create"}}},
      {.cause = kClassTransformer,
       .marks = {"sun.instrument.TransformerManager$TransformerInfo.mTransformer"},
       .blame = kMarkedField,
       .culprits = kByLibrary,
       .api = {{"java.lang.instrument.Instrumentation.addTransformer"}}},
      library_cache({"org.apache.commons.logging.LogFactory.factories"},
                    Remedy::kReleaseLogFactory),
      library_cache({"com.fasterxml.jackson.databind.type.TypeFactory._typeCache"},
                    Remedy::kClearTypeFactory),
      library_cache({"java*.el.BeanELResolver.*", "jakarta.el.BeanELResolver.*"},
                    Remedy::kSeparateElResolvers),
      library_cache({"org.springframework.beans.CachedIntrospectionResults.strongClassCache"},
                    Remedy::kClearIntrospectionResults),
      library_cache({"org.codehaus.groovy.reflection.ClassInfo.globalClass*"},
                    Remedy::kRemoveGroovyClasses),
      {.cause = kClassValue,
       // A dump does show that field of a primitive type's class.
       .marks = {mark::kFromClassValueMap, "java.lang.Class.classValueMap"},
       .blame = kLastOwnField,
       .jdk_field = "java.lang.Class.classValueMap"},
      {.cause = kThreadLocal,
       .marks = {"java.lang.ThreadLocal$ThreadLocalMap$Entry.value"},
       .blame = kThreadLocalHolder,
       .jdk_field = "java.lang.Thread.threadLocals",
       .culprits = kTogether},
      {.cause = kExceptionBacktrace,
       .marks = {"java.lang.Throwable.backtrace"},
       .blame = kLastOwnField,
       .culprits = kTogether},
      {.cause = kWeakMapValue,
       .marks = {mark::kValueReachesKey},
       .blame = kLastOwnField,
       .jdk_field = "java.util.WeakHashMap$Entry.value",
       .culprits = kTogether},
      {.cause = kInheritedAccessControlContext,
       .marks = {"java.lang.Thread.inheritedAccessControlContext", "java.net.URLClassLoader.acc",
                 "sun.misc.URLClassPath.acc", "jdk.internal.loader.URLClassPath.acc"},
       .jdk_field = "java.lang.Thread.inheritedAccessControlContext",
       .culprits = kTogether,
       .api = {{"java.lang.Thread.start", "kotlin.concurrent.ThreadsKt.thread*",
                "*.Thread$Builder*.start", "java.lang.Thread.startVirtualThread",
                "*.DefaultGroovyStaticMethods.start*", "java.lang.Thread.<init>"},
               "started"}},
      {.cause = kChildLoader,
       .marks = {"java.lang.ClassLoader.parent"},
       .blame = kLastOwnField,
       .culprits = kTogether},
      {.cause = kContextClassLoader,
       .marks = {"java.lang.Thread.contextClassLoader"},
       .culprits = kTogether,
       .api = {{"java.lang.Thread.setContextClassLoader"}, "set"}},
      {.cause = kThreadGroup,
       .marks = {kSubgroups},
       .api = {{"java.lang.ThreadGroup.<init>"}, "created"}},
      {.cause = kPredecessorChain,
       .marks = {mark::kThroughSuccessor},
       .blame = kLastOwnField,
       .culprits = kTogether},
      {.cause = kOtherLoader,
       .marks = {mark::kThroughOtherLeftover},
       .blame = kLastOwnField,
       .culprits = kTogether},
      {.cause = kJniGlobal,
       .marks = {mark::kFromJniGlobal},
       .blame = kLastOwnField,
       .jdk_field = "JNI global reference",
       .culprits = kByLibrary,
       .api = {{"java.lang.System.load*", "java.lang.Runtime.load*"}, "loaded"}},
      {.cause = kStackLocal, .marks = {mark::kFromStack}, .blame = kLastOwnField},
      {.cause = kStaticField, .marks = {mark::kFromStatic}, .blame = kLastOwnField},
      {.cause = kInstanceField, .marks = {mark::kAnyPath}, .blame = kLastOwnField},
  };
  return kMechanisms;
}

const Mechanism* mechanism_marked_by(std::string_view mark) {
  const auto fits = [&](std::string_view pattern) {
    const std::string_view start = pattern.substr(0, pattern.find('*'));
    return mark.starts_with(start) &&
           (pattern == mark ||
            (start != pattern && matches_glob(std::string(pattern), std::string(mark))));
  };
  for (const Mechanism& mechanism : mechanisms()) {
    if (std::ranges::any_of(mechanism.marks, fits)) return &mechanism;
  }
  return nullptr;
}

bool is_inherited(Cause cause) {
  return cause == Cause::kContextClassLoader || cause == Cause::kInheritedAccessControlContext;
}

bool is_plain_reference(Cause cause) {
  return cause == Cause::kStaticField || cause == Cause::kInstanceField ||
         cause == Cause::kStackLocal;
}

}  // namespace leakloop::pins
