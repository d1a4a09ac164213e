# What the slow tests expect of the first finding of each scenario in scenarios/published/objects.
#
#   names  A pattern for the holder, which is looked for in the suspect, culprit, path and sites.
#   site   A pattern for the method of the first site that is not the driver's.
#   seen   Whether the witness sees that site. By default it does.
#
# The patterns are model-labelled, from the reports and their fixes.
aws-sdk:
  names: connectionManagers
  site: IdleConnectionReaper.registerConnectionManager
coroutines:
  names: _delayed|Delayed|RxScheduler
  site: scheduleTask|[iI]nvokeOnTimeout
logstash:
  names: threadValues
  site: ThreadLocalHolder.initializeThread
micrometer:
  names: timerByHttpContext
  site: MicrometerHttpClientInterceptor.lambda
mockito:
  names: mocks
  site: MockMaker.doCreateMock
mutiny:
  names: awaiters
  site: UniMemoizeOp.subscribe
netty:
  names: DeleteOnExitHook.files
  site: AbstractDiskHttpData.tempFile
openrewrite:
  names: flyweights
  site: Space.build
reactor:
  names: subscribers
  site: SinkEmptyMulticast.add|SinkOneMulticast.subscribe
rxjava:
  names: InnerDisposable.index
  site: BoundedReplayBuffer.(next|addLast)
spring-tx:
  names: NO_TRANSACTION|OnAssemblyException
  site: OnAssemblyException.add
vertx-combiner:
  names: CombinerExecutor
  site: CombinerExecutor
  seen: false # Nothing is made until the array has to double again.
vertx-composite:
  names: FutureImpl.listener|CompositeFutureImpl
  site: FutureImpl.(onComplete|addListener)
