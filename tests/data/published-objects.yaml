# For each scenario in scenarios/published/objects, a pattern for the holder of its leak. The slow
# tests look for it in the suspect, the culprit, the path and the sites of the first cell's first finding.
#
# The patterns are model-labelled, from the reports and their fixes.
aws-sdk: connectionManagers
coroutines: _delayed|Delayed|RxScheduler
logstash: threadValues
micrometer: timerByHttpContext
mockito: mocks
mutiny: awaiters
netty: DeleteOnExitHook.files
openrewrite: flyweights
reactor: subscribers
rxjava: InnerDisposable.index
spring-tx: NO_TRANSACTION|OnAssemblyException
vertx-combiner: CombinerExecutor
vertx-composite: FutureImpl.listener|CompositeFutureImpl
