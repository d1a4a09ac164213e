# Leaks that people reported in real libraries. The slow tests loop each in fixture.DriverHost.
#
#   jars, shared  Maven coordinates beside the driver, and on the host's side. "@" is the version.
#   leaking, fixed  Versions. With `cleanup` or `flag`, the fixed twin has that instead.
#   call, close, members, boot  Java; see tests/support/driver.h.
#   names  A pattern for the first headline, and `site` one for the method of its first site.
#   pins  The most that it may have, by default one.
#   waits  The fix is a thread that ends when idle, so the twin needs the default patience.
#   held  Only the first generation is pinned, which is a note and no leak.
#
# The patterns are model-labelled, from the reports.

- name: jna
  report: java-native-access/jna 1521
  jars: ["net.java.dev.jna:jna:@"]
  leaking: 5.13.0
  fixed: 5.14.0
  waits: true
  call: try (com.sun.jna.Memory memory = new com.sun.jna.Memory(16)) { memory.setInt(0, 1); }
  names: jna.internal.Cleaner
  site: jna.internal.Cleaner

- name: okio
  report: square/okio 107
  jars: ["com.squareup.okio:okio:@"]
  leaking: 1.9.0
  fixed: 1.10.0
  waits: true
  call: |
    okio.AsyncTimeout timeout = new okio.AsyncTimeout();
    timeout.timeout(1, TimeUnit.SECONDS);
    timeout.enter();
    timeout.exit();
  names: AsyncTimeout
  site: AsyncTimeout

- name: mysql
  report: mjiderhamn/classloader-leak-prevention 147
  jars: ["com.mysql:mysql-connector-j:@"]
  leaking: 8.0.33
  call: |
    Class.forName("com.mysql.cj.jdbc.Driver");
    Class.forName("com.mysql.cj.jdbc.AbandonedConnectionCleanupThread");
  close: &deregister |
    for (java.sql.Driver each : Collections.list(java.sql.DriverManager.getDrivers())) {
      if (each.getClass().getClassLoader() == getClass().getClassLoader()) java.sql.DriverManager.deregisterDriver(each);
    }
  cleanup: com.mysql.cj.jdbc.AbandonedConnectionCleanupThread.checkedShutdown();
  names: AbandonedConnectionCleanupThread
  site: AbandonedConnectionCleanupThread

- name: micrometer
  report: micrometer-metrics/micrometer 1349
  jars: ["io.micrometer:micrometer-core:@", "org.slf4j:slf4j-api:1.7.7", "org.hdrhistogram:HdrHistogram:2.1.9", "org.latencyutils:LatencyUtils:2.0.3"]
  leaking: 1.1.3
  fixed: 1.1.4
  members: |
    io.micrometer.core.instrument.MeterRegistry registry = new io.micrometer.core.instrument.simple.SimpleMeterRegistry();
    io.micrometer.core.instrument.binder.MeterBinder metrics = new io.micrometer.core.instrument.binder.jvm.JvmGcMetrics();
  call: metrics.bindTo(registry);
  close: |
    if (metrics instanceof AutoCloseable) ((AutoCloseable) metrics).close();
    registry.close();
  names: JvmGcMetrics
  site: JvmGcMetrics

- name: guava
  report: google/guava 92, 382
  jars: ["com.google.guava:guava:@"]
  leaking: r09
  fixed: 10.0.1
  members: static final Map<Object, Object> MAP = new com.google.common.collect.MapMaker().weakKeys().makeMap();
  call: MAP.put(this, "x");
  close: MAP.clear();
  names: Finalizer
  site: Finalizer
  pins: 3

- name: jackson-static
  report: FasterXML/jackson-databind 1363
  shared: &jackson ["com.fasterxml.jackson.core:jackson-databind:@", "com.fasterxml.jackson.core:jackson-core:@", "com.fasterxml.jackson.core:jackson-annotations:@"]
  leaking: 2.7.6
  fixed: 2.9.4
  members: public static class Bean { public int n = 1; }
  call: new com.fasterxml.jackson.databind.ObjectMapper().writeValueAsString(new Bean());
  close: com.fasterxml.jackson.databind.type.TypeFactory.defaultInstance().clearCache();
  names: ClassUtil.sCached
  site: ClassUtil

- name: jackson-mapper
  report: FasterXML/jackson-databind 4953
  shared: *jackson
  leaking: 2.18.2
  fixed: 2.19.0
  boot: shared = new com.fasterxml.jackson.databind.ObjectMapper();
  members: |
    public static class Bean { public int n = 1; }
    com.fasterxml.jackson.databind.ObjectMapper mapper = (com.fasterxml.jackson.databind.ObjectMapper) Boot.shared;
  call: mapper.readValue(mapper.writeValueAsString(new Bean()), Bean.class);
  close: try { mapper.getClass().getMethod("clearCaches").invoke(mapper); } catch (NoSuchMethodException older) {}
  names: _typeCache|_cachedDeserializers|_sharedMap
  site: TypeFactory|DeserializerCache|SerializerCache
  pins: 5

- name: pool2
  report: apache/commons-pool 4 (POOL-337)
  shared: ["org.apache.commons:commons-pool2:@"]
  leaking: 2.5.0
  fixed: 2.6.0
  boot: &pool |
    org.apache.commons.pool2.impl.GenericObjectPool<Object> pool = new org.apache.commons.pool2.impl.GenericObjectPool<>(new org.apache.commons.pool2.BasePooledObjectFactory<Object>() {
      public Object create() { return new Object(); }
      public org.apache.commons.pool2.PooledObject<Object> wrap(Object o) { return new org.apache.commons.pool2.impl.DefaultPooledObject<>(o); }
    });
    pool.setTimeBetweenEvictionRunsMillis(3600000);
    pool.returnObject(pool.borrowObject());
    if (getClass().getName().equals("Driver")) pool.close();
  call: *pool
  names: EvictionTimer.executor
  site: EvictionTimer

- name: bc
  report: bcgit/bc-java 1076
  jdk: 11
  jars: ["org.bouncycastle:bcprov-jdk15on:@"]
  leaking: "1.70"
  call: |
    java.security.Security.addProvider(new org.bouncycastle.jce.provider.BouncyCastleProvider());
    javax.crypto.Cipher.getInstance("AES/GCM/NoPadding", "BC");
  close: java.security.Security.removeProvider("BC");
  names: verificationResults
  site: Driver.call

- name: sqlite
  report: xerial/sqlite-jdbc 267
  jars: ["org.xerial:sqlite-jdbc:@"]
  leaking: 3.20.0
  fixed: 3.21.0
  call: |
    Class.forName("org.sqlite.JDBC");
    try (java.sql.Connection c = java.sql.DriverManager.getConnection("jdbc:sqlite::memory:")) { c.createStatement().execute("select 1"); }
  close: *deregister
  names: org.sqlite
  site: SQLiteJDBCLoader

- name: scala
  report: scala/scala 9276
  jars: ["org.scala-lang:scala-library:@"]
  leaking: 2.12.12
  fixed: 2.12.13
  call: scala.reflect.ClassTag$.MODULE$.apply(String.class);
  names: ClassTag
  site: ClassTag

- name: groovy
  report: apache/groovy 2799 (GROOVY-12142)
  jars: ["org.apache.groovy:groovy:@"]
  leaking: 4.0.24
  flag: -Dgroovy.use.classvalue=false
  call: |
    groovy.lang.GroovyShell shell = new groovy.lang.GroovyShell(getClass().getClassLoader());
    shell.evaluate("[1, 2].collect { it + 1 }.join('-').size()");
    shell.getClassLoader().close();
  close: java.beans.Introspector.flushCaches();
  names: ClassInfo
  site: ClassInfo|GroovyClassValue

- name: hikari-static
  report: brettwooldridge/HikariCP 148
  jdk: 8
  jars: ["com.zaxxer:HikariCP:@", "org.javassist:javassist:3.18.2-GA", "org.slf4j:slf4j-api:1.7.7"]
  shared: ["com.h2database:h2:1.3.173"]
  leaking: 2.0.1
  fixed: 2.1.0
  boot: Class.forName("org.h2.Driver");
  members: static com.zaxxer.hikari.HikariDataSource source;
  call: |
    com.zaxxer.hikari.HikariConfig config = new com.zaxxer.hikari.HikariConfig();
    config.setDataSourceClassName("org.h2.jdbcx.JdbcDataSource");
    config.addDataSourceProperty("URL", "jdbc:h2:mem:a;DB_CLOSE_ON_EXIT=FALSE");
    config.setMaximumPoolSize(1);
    source = new com.zaxxer.hikari.HikariDataSource(config);
    source.getConnection().close();
    source.close();
  close: *deregister
  names: ConcurrentBag.threadList
  site: ConcurrentBag

- name: log4j-bridge
  report: apache/logging-log4j2 3819
  jdk: 25
  jars: ["org.apache.logging.log4j:log4j-api:@", "org.apache.logging.log4j:log4j-to-slf4j:@", "org.slf4j:slf4j-api:2.0.17", "ch.qos.logback:logback-core:1.5.18", "ch.qos.logback:logback-classic:1.5.18"]
  leaking: 2.25.1
  fixed: 2.25.2
  flags: -Dlog4j2.enableThreadlocals=false
  call: org.apache.logging.log4j.LogManager.getLogger("a").atError().log("hello");
  close: ((ch.qos.logback.classic.LoggerContext) org.slf4j.LoggerFactory.getILoggerFactory()).stop();
  names: SLF4JLogger.logBuilder
  site: SLF4JLogger

- name: reactor
  report: reactor/reactor-core 1872
  shared: ["io.projectreactor:reactor-core:@", "org.reactivestreams:reactive-streams:1.0.2"]
  leaking: 3.2.11.RELEASE
  fixed: 3.2.12.RELEASE
  held: true
  call: reactor.core.Exceptions.isCancel(new RuntimeException());
  names: reactor.core.Exceptions
  site: reactor.core.Exceptions
  pins: 3

- name: commons-logging
  report: the documentation of ServletContextCleaner, in Commons Logging 1.1
  shared: ["commons-logging:commons-logging:@"]
  leaking: 1.0.4
  fixed: 1.1.1
  boot: org.apache.commons.logging.LogFactory.getLog("host");
  call: org.apache.commons.logging.LogFactory.getLog("app").debug("hello");
  names: LogFactory.factories
  site: LogFactory

- name: beanutils
  report: BEANUTILS-291
  shared: ["commons-beanutils:commons-beanutils:@", "commons-logging:commons-logging:1.1.1"]
  leaking: 1.7.0
  fixed: 1.8.3
  boot: org.apache.commons.beanutils.PropertyUtils.getPropertyDescriptors(Object.class);
  members: public static class Bean { public int getN() { return 1; } }
  call: org.apache.commons.beanutils.PropertyUtils.getPropertyDescriptors(Bean.class);
  close: java.beans.Introspector.flushCaches();
  names: descriptorsCache|valueByClassLoader
  site: PropertyUtilsBean|ContextClassLoaderLocal

- name: netty
  report: netty/netty 6891
  jars: ["io.netty:netty-common:@"]
  leaking: 4.1.100.Final
  members: static final io.netty.util.concurrent.FastThreadLocal<String> NAME = new io.netty.util.concurrent.FastThreadLocal<>();
  call: NAME.set("x");
  cleanup: io.netty.util.concurrent.FastThreadLocal.removeAll();
  names: InternalThreadLocalMap.slowThreadLocalMap
  site: InternalThreadLocalMap

- name: rxjava
  report: ReactiveX/RxJava 6973
  jars: ["io.reactivex.rxjava2:rxjava:@", "org.reactivestreams:reactive-streams:1.0.2"]
  leaking: 2.2.21
  call: io.reactivex.Single.just(1).subscribeOn(io.reactivex.schedulers.Schedulers.single()).blockingGet();
  cleanup: io.reactivex.schedulers.Schedulers.shutdown();
  names: io.reactivex
  site: SchedulerPoolFactory|Scheduler
  pins: 3

- name: jul-bridge
  report: spring-projects/spring-boot 2324
  jars: ["org.slf4j:jul-to-slf4j:@", "org.slf4j:slf4j-api:@"]
  leaking: 1.7.36
  boot: shared = java.util.logging.Logger.getLogger("").getHandlers();
  call: org.slf4j.bridge.SLF4JBridgeHandler.install();
  cleanup: org.slf4j.bridge.SLF4JBridgeHandler.uninstall();
  names: SLF4JBridgeHandler
  site: SLF4JBridgeHandler.install

- name: rxjava1
  report: ReactiveX/RxJava 1730
  jars: ["io.reactivex:rxjava:@"]
  leaking: 1.3.8
  call: rx.Observable.just(1).subscribeOn(rx.schedulers.Schedulers.io()).toBlocking().single();
  cleanup: rx.schedulers.Schedulers.shutdown();
  names: RxIoScheduler
  site: CachedThreadScheduler|NewThreadWorker
  pins: 2
