# What the slow tests expect of the first cell of each scenario in scenarios/published.
#
#   names  A pattern for the first headline.
#   site   A pattern for the method of the first site that is not the driver's.
#   seen   Whether the witness sees that site. By default it does.
#   pins   The most that it may have, by default one.
#   jdk    By default 17.
#   waits  The fix is a thread that ends when idle, so the second cell has a note on that.
#
# The patterns are model-labelled, from the reports.
aws:
  names: MetricAdmin
  site: SdkMBeanRegistrySupport
beanutils:
  names: descriptorsCache|valueByClassLoader
  site: PropertyUtilsBean|ContextClassLoaderLocal
bouncy-castle:
  names: verificationResults
  site: UseBouncyCastle.call
  jdk: 11
commons-logging:
  names: LogFactory.factories
  site: LogFactory
el:
  names: BeanELResolver.properties
  site: BeanELResolver
groovy:
  names: ClassInfo
  site: ClassInfo|GroovyClassValue
guava:
  names: Finalizer
  site: Finalizer
  pins: 3
hikari:
  names: ConcurrentBag.threadList
  site: ConcurrentBag
  jdk: 8
  seen: false
jackson-mapper:
  names: _typeCache|_cachedDeserializers|_sharedMap
  site: TypeFactory|DeserializerCache|SerializerCache
  pins: 5
jackson-static:
  names: ClassUtil.sCached
  site: ClassUtil
jna:
  names: jna.internal.Cleaner
  site: jna.internal.Cleaner
  waits: true
jul-bridge:
  names: SLF4JBridgeHandler
  site: SLF4JBridgeHandler.install
log4j-bridge:
  names: SLF4JLogger.logBuilder
  site: SLF4JLogger
  jdk: 25
micrometer:
  names: JvmGcMetrics
  site: JvmGcMetrics
mockito-inline:
  names: InlineBytecodeGenerator|DISPATCHERS
  site: InlineBytecodeGenerator
  pins: 6
mysql:
  names: AbandonedConnectionCleanupThread
  site: AbandonedConnectionCleanupThread
netty:
  names: InternalThreadLocalMap.slowThreadLocalMap
  site: InternalThreadLocalMap
okio:
  names: AsyncTimeout
  site: AsyncTimeout
  waits: true
pool2:
  names: EvictionTimer.executor
  site: EvictionTimer
quartz:
  names: QuartzSchedulerThread|WorkerThread
  site: QuartzScheduler.<init>|SimpleThreadPool.initialize
  pins: 2
reactor:
  names: reactor.core.Exceptions
  site: reactor.core.Exceptions
  seen: false # It strikes only once.
  pins: 3
rxjava1:
  names: RxIoScheduler
  site: CachedThreadScheduler|NewThreadWorker
  pins: 2
rxjava2:
  names: io.reactivex
  site: SchedulerPoolFactory|Scheduler
  pins: 3
scala:
  names: ClassTag
  site: ClassTag
sqlite:
  names: org.sqlite
  site: SQLiteJDBCLoader
  seen: false # Native code holds classes, and makes no object.
