#include <algorithm>

#include "analyzers/loaders/examine.h"
#include "reports/remedies.h"
#include "tests/support/heap_builder.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

using hprof::Tag;

std::vector<std::string> suspects_of(const Leak& leak) {
  std::vector<std::string> suspects;
  suspects.reserve(leak.pins.size());
  for (const Pin& pin : leak.pins)
    suspects.push_back(std::string(name_of(pin.cause)) + " " + pin.suspect);
  std::ranges::sort(suspects);
  return suspects;
}

class Leaks : public testing::Test {
 protected:
  std::vector<Id> generations(int count, bool closed = true,
                              const std::string& jar = "plugin.jar") {
    std::vector<Id> instances(static_cast<size_t>(count));
    for (Id& instance : instances)
      instance = heap_.plugin(closed, jar, "com.acme." + jar.substr(0, 1)).instance;
    return instances;
  }

  Id thread_locals(Id key, Id value) {
    const Id entry = heap_.object("java.lang.ThreadLocal$ThreadLocalMap$Entry",
                                  {{"referent", key}, {"value", value}});
    return heap_.object("java.lang.ThreadLocal$ThreadLocalMap", {{"table", heap_.array({entry})}});
  }

  Id class_value_map(const std::vector<Id>& values) {
    std::vector<Id> entries;
    entries.reserve(values.size());
    for (const Id value : values)
      entries.push_back(heap_.object("java.lang.ClassValue$Entry", {{"value", value}}));
    return heap_.object("java.lang.ClassValue$ClassValueMap",
                        {{"cacheArray", heap_.array(entries)}});
  }

  Leak only_leak() const {
    const Analysis analysis = analyze(heap_);
    EXPECT_EQ(analysis.leaks.size(), 1U);
    return analysis.leaks.at(0);
  }

  using Strings = std::vector<std::string>;
  HeapBuilder heap_;
};

TEST_F(Leaks, TheGenerationInUseIsNoSuspect) {
  const std::vector<Id> all = generations(4, /*closed=*/false);
  heap_.chain({"com.acme.Host.listeners"}, heap_.list(all));
  heap_.chain({"com.acme.Host.current"}, all.back());
  const Leak leak = only_leak();
  EXPECT_EQ(leak.family, "java.net.URLClassLoader (plugin.jar)");
  EXPECT_EQ(leak.loaders, 3);
  EXPECT_EQ(leak.in_use, 1);
  EXPECT_EQ(leak.freed_loaders, 3);
  EXPECT_EQ(leak.freed_classes, 3);
  EXPECT_EQ(suspects_of(leak), Strings{"static-field com.acme.Host.listeners"});
  EXPECT_EQ(leak.duplicates.at(0).loaders, 3);
  EXPECT_EQ(analyze(heap_).notes.at(0).kind, NoteKind::kSingleDump);
}

TEST_F(Leaks, AHiddenClassHoldsOnlyAsFirmlyAsItIsHeld) {
  const Id app = heap_.object(
      heap_.type("jdk.internal.loader.ClassLoaders$AppClassLoader", "java.lang.ClassLoader"));
  std::vector<Id> boxes;
  std::vector<Id> references;
  for (const Id instance : generations(3)) {
    boxes.push_back(heap_.define("Box+0x00007f104500100" + std::to_string(boxes.size()), app));
    heap_.set_static(boxes.back(), "value", instance);
    references.push_back(heap_.reference("SoftReference", boxes.back()));
  }
  heap_.chain({"com.acme.Host.cache"}, heap_.list(references));
  heap_.root(Tag::kRootJniGlobal, app);
  EXPECT_TRUE(analyze(heap_).leaks.empty());

  heap_.chain({"com.acme.Host.boxes"}, heap_.list(boxes));
  EXPECT_EQ(suspects_of(only_leak()), Strings{"static-field Box.value"});
  EXPECT_EQ(only_leak().pins.at(0).path.at(0).via, "com.acme.Host.boxes");
}

TEST_F(Leaks, AClassValueOnAPrimitiveTypeIsNoFaultOfTheFieldThatHoldsTheType) {
  const std::vector<Id> all = generations(3);
  for (const std::string box : {"java.lang.Boolean", "java.lang.Integer"}) {
    heap_.set_static(heap_.type(box), "TYPE",
                     heap_.object("java.lang.Class", {{"classValueMap", class_value_map(all)}}));
  }
  EXPECT_EQ(suspects_of(only_leak()), Strings{"class-value java.lang.Class.classValueMap"});
}

TEST_F(Leaks, TwoOpenLoadersAreNoSuspectsUnlessNamed) {
  heap_.chain({"com.acme.Host.tenants"}, heap_.list(generations(2, false)));
  EXPECT_TRUE(analyze(heap_).leaks.empty());
  EXPECT_EQ(analyze(heap_, {"URLClassLoader"}).leaks.at(0).loaders, 2);
  EXPECT_CONTAINS(error_of([&] { analyze(heap_, {"Other*"}); }), "no loader fits");
}

TEST_F(Leaks, OneNamedLoaderIsShownThoughItIsInUse) {
  heap_.chain({"com.acme.Host.current"}, heap_.plugin(false).instance);
  EXPECT_EQ(analyze(heap_, {"*plugin.jar*"}).leaks.at(0).pins.at(0).suspect,
            "com.acme.Host.current");
}

TEST_F(Leaks, ALoadersJarsAreFoundUnderTheNewerNameOfTheirField) {
  const HeapBuilder::Plugin plugin = heap_.plugin();
  const Id url = heap_.object("java.net.URL", {{"path", heap_.string("/opt/newer.jar")}});
  heap_.set(plugin.loader, "ucp", heap_.object("NewerPath", {{"searchPath", heap_.list({url})}}));
  heap_.chain({"com.acme.Host.current"}, plugin.instance);
  EXPECT_EQ(analyze(heap_, {"*"}).leaks.at(0).family, "java.net.URLClassLoader (newer.jar)");
}

TEST_F(Leaks, FamiliesAreToldApartByWhatTheyLoaded) {
  heap_.chain({"com.acme.Host.first"}, heap_.list(generations(3, true, "alpha.jar")));
  std::vector<Id> numbered;
  for (const char* jar : {"beta-1.jar", "beta-27.jar"})
    numbered.push_back(generations(1, true, jar)[0]);
  heap_.chain({"com.acme.Host.second"}, heap_.list(numbered));
  const Analysis analysis = analyze(heap_);
  ASSERT_EQ(analysis.leaks.size(), 2U);
  EXPECT_EQ(analysis.leaks[0].family, "java.net.URLClassLoader (alpha.jar)");
  EXPECT_EQ(analysis.leaks[1].family, "java.net.URLClassLoader (beta-#.jar)");
  EXPECT_EQ(analysis.leaks[1].freed_loaders, 2);
}

TEST_F(Leaks, ALoaderHeldInThreeWaysHasThreePins) {
  const HeapBuilder::Plugin plugin = heap_.plugin();
  const Id key = heap_.object("java.lang.ThreadLocal");
  heap_.chain({"com.acme.Host.listeners"}, heap_.list({plugin.instance}));
  heap_.chain({"com.acme.Context.CURRENT"}, key);
  heap_.thread("main", {{"threadLocals", thread_locals(key, plugin.type)},
                        {"contextClassLoader", plugin.loader}});
  EXPECT_EQ(
      suspects_of(only_leak()),
      (Strings{"context-class-loader java.lang.Thread.contextClassLoader",
               "static-field com.acme.Host.listeners", "thread-local com.acme.Context.CURRENT"}));
}

TEST_F(Leaks, TwoListsOfOneKindOfEntryAreTwoPins) {
  const Id plugin = heap_.plugin().instance;
  heap_.chain({"com.acme.Host.first", "com.acme.Entry.listener"}, plugin);
  heap_.chain({"com.acme.Host.second", "com.acme.Entry.listener"}, plugin);
  EXPECT_EQ(only_leak().pins.size(), 2U);
}

TEST_F(Leaks, AThreadThatRunsTheLoadersCodeIsOnePin) {
  const HeapBuilder::Plugin plugin = heap_.plugin();
  heap_.thread("worker-7", {{"target", plugin.instance}, {"contextClassLoader", plugin.loader}},
               plugin.type);
  heap_.root(Tag::kRootJavaFrame, plugin.instance);
  const Leak leak = only_leak();
  EXPECT_EQ(suspects_of(leak), Strings{"running-thread java.lang.Thread.target"});
  EXPECT_CONTAINS(leak.pins[0].root, "worker-7");
  EXPECT_EQ(leak.pins[0].path[0].via, "java.lang.Thread.target");
}

TEST_F(Leaks, StackAndNativeRootsAreNamed) {
  heap_.thread("main");
  heap_.root(Tag::kRootJavaFrame, heap_.plugin().instance);
  heap_.root(Tag::kRootJniGlobal, heap_.plugin().loader);
  EXPECT_EQ(suspects_of(only_leak()),
            (Strings{"jni-global JNI global reference", "stack-local com.acme.Host.run"}));
}

TEST_F(Leaks, APathThatFitsNoRuleIsShownWhole) {
  heap_.thread("main",
               {{"target", heap_.object("com.acme.Server", {{"last", heap_.plugin().instance}})}});
  const Pin pin = only_leak().pins.at(0);
  EXPECT_EQ(name_of(pin.cause), "instance-field");
  EXPECT_EQ(pin.suspect, "com.acme.Server.last");
  EXPECT_EQ(pin.path.size(), 4U);
}

TEST_F(Leaks, TheSuspectIsNoLibrarysCollectionAndNoCapturedVariable) {
  heap_.chain({"com.acme.Host.cache", "com.google.common.cache.LocalCache.segments",
               "com.acme.Host$$Lambda$12/0x0001.arg$1"},
              heap_.plugin().instance);
  EXPECT_EQ(only_leak().pins.at(0).suspect, "com.acme.Host.cache");
}

TEST_F(Leaks, WhatLeadsToAJdkRegistryIsNotBlamed) {
  heap_.chain({"com.acme.Host.server", "com.sun.jmx.mbeanserver.NamedObject.object"},
              heap_.plugin().instance);
  EXPECT_EQ(suspects_of(only_leak()), Strings{"mbean com.sun.jmx.mbeanserver.NamedObject.object"});
}

TEST_F(Leaks, TheHostsOwnShutdownHookIsNotBlamedForAllThatItReaches) {
  heap_.chain({"java.lang.ApplicationShutdownHooks.hooks", "com.acme.Daemon.services",
               "com.acme.Services.cache", "com.acme.Cache.loader"},
              heap_.plugin().loader);
  EXPECT_EQ(suspects_of(only_leak()), Strings{"static-field com.acme.Cache.loader"});
}

TEST_F(Leaks, SoftAndWeakHoldersAreNoLeak) {
  heap_.chain({"com.acme.Host.cache"},
              heap_.reference("SoftReference", heap_.list(generations(3))));
  for (const char* kind : {"WeakReference", "PhantomReference", "FinalReference"}) {
    heap_.chain({std::string("com.acme.Host.") + kind},
                heap_.reference(kind, heap_.plugin().instance));
  }
  const Analysis analysis = analyze(heap_);
  EXPECT_TRUE(analysis.leaks.empty());
  ASSERT_EQ(analysis.notes.size(), 1U);
  EXPECT_EQ(analysis.notes[0].kind, NoteKind::kSoftOnly);
  EXPECT_EQ(analysis.notes[0].pins.at(0).suspect, "com.acme.Host.cache");
}

TEST_F(Leaks, TheCollectorsListOfReferencesIsNoPin) {
  const Id reference =
      heap_.object("java.lang.ref.Reference", {{"discovered", heap_.plugin().instance}});
  heap_.chain({"com.acme.Host.cache"}, reference);
  EXPECT_TRUE(analyze(heap_).leaks.empty());
  heap_.set(reference, "next", heap_.plugin().instance);
  EXPECT_EQ(only_leak().loaders, 1);
}

TEST_F(Leaks, FiveThousandPredecessorsReadAsOneLine) {
  Id previous = 0;
  for (const Id instance : generations(5000, false))
    heap_.set(instance, "previous", std::exchange(previous, instance));
  heap_.chain({"com.acme.Host.current"}, previous);
  const Leak leak = only_leak();
  EXPECT_EQ(suspects_of(leak), Strings{"predecessor-chain com.acme.p.previous"});
  EXPECT_EQ(leak.pins[0].loaders, 4999);
  EXPECT_EQ(leak.pins[0].path.size(), 4U);
}

TEST_F(Leaks, ALinkedListWithALoaderAtEachLinkIsOnePin) {
  Id head = 0;
  for (const Id instance : generations(300))
    head = heap_.object("com.acme.Node", {{"next", head}, {"value", instance}});
  heap_.chain({"com.acme.Host.head"}, head);
  EXPECT_EQ(suspects_of(only_leak()), Strings{"static-field com.acme.Host.head"});
}

TEST_F(Leaks, ALoaderThatOnlyAnotherHoldsIsFoundThroughIt) {
  const Id inner = heap_.plugin(true, "inner.jar", "Inner").instance;
  const HeapBuilder::Plugin outer = heap_.plugin(true, "outer.jar", "Outer");
  heap_.set_static(outer.type, "helper", inner);
  heap_.chain({"com.acme.Host.listener"}, outer.instance);
  const Analysis analysis = analyze(heap_);
  ASSERT_EQ(analysis.leaks.size(), 2U);
  EXPECT_EQ(analysis.leaks[0].freed_loaders, 2);
  EXPECT_EQ(suspects_of(analysis.leaks[1]), Strings{"other-loader Outer.helper"});
}

TEST_F(Leaks, AClassValueMapIsARootWhereNothingElseExplainsTheLoader) {
  class_value_map(generations(1));
  const Pin pin = only_leak().pins.at(0);
  EXPECT_EQ(name_of(pin.cause), "class-value");
  EXPECT_EQ(pin.path.at(0).via, "java.lang.Class.classValueMap");

  heap_.object("java.lang.StringBuilder");  // Garbage: the dump is not live.
  EXPECT_TRUE(analyze(heap_).leaks.empty());
}

TEST_F(Leaks, TheHeadlineNamesTheFieldThatHoldsAClassValue) {
  const Id key = heap_.object("com.acme.Cache");
  heap_.chain({"com.acme.Info.CACHE"}, key);
  const Id version = heap_.object("java.lang.ClassValue$Version", {{"classValue", key}});
  const Id reference = heap_.reference("WeakReference", version);
  std::vector<Id> entries;
  for (const Id value : generations(3))
    entries.push_back(
        heap_.object("java.lang.ClassValue$Entry", {{"version", reference}, {"value", value}}));
  heap_.object("java.lang.ClassValue$ClassValueMap", {{"cacheArray", heap_.array(entries)}});
  const Leak leak = only_leak();
  EXPECT_EQ(suspects_of(leak), Strings{"class-value java.lang.Class.classValueMap"});
  EXPECT_CONTAINS(reports::headline_of(leak.pins.at(0)),
                  "The ClassValue in com.acme.Info.CACHE keeps com.acme.p");
}

TEST_F(Leaks, AMapOfASoftlyHeldLoadersOwnClassIsNoRoot) {
  const std::vector<Id> all = generations(3);
  heap_.chain({"com.acme.Host.cache"}, heap_.reference("SoftReference", heap_.list(all)));
  for (const Id instance : all) class_value_map({instance});
  EXPECT_TRUE(analyze(heap_).leaks.empty());

  class_value_map(all);  // But one that holds several generations belongs to none of them.
  EXPECT_EQ(only_leak().loaders, 3);
}

TEST_F(Leaks, AStoppedWebAppIsStale) {
  const Id type =
      heap_.type("org.apache.catalina.loader.WebappClassLoaderBase", "java.lang.ClassLoader");
  std::vector<Id> loaders;
  for (const char* state : {"DESTROYED", "STARTED"}) {
    const Id constant = heap_.object("State");
    heap_.set_static(heap_.type("State"), state, constant);
    loaders.push_back(heap_.object(type, {{"state", constant}}));
  }
  heap_.chain({"com.acme.Host.all"}, heap_.list(loaders));
  EXPECT_EQ(only_leak().stale, 1);
  EXPECT_EQ(only_leak().loaders, 1);
}

TEST_F(Leaks, OpenLoadersThatPileUpBesideClosedOnesAreNotInUse) {
  heap_.chain({"com.acme.Host.listeners"}, heap_.list(generations(10)));
  heap_.chain({"com.acme.Host.failed"}, heap_.list(generations(5, false)));
  EXPECT_EQ(only_leak().pins.size(), 2U);
}

// A dump of a run, whose loaders have lives.
class DatedLeaks : public Leaks {
 protected:
  DatedLeaks() { lives_.follow({}, {}); }

  // One for each iteration from the first on.
  std::vector<Id> made(int count, bool closed) {
    for (int index = 0; index < count; ++index) {
      census_.alive.push_back({std::to_string(census_.alive.size()), "java.net.URLClassLoader", 1});
      lives_.follow(census_, {.iteration = static_cast<int>(census_.alive.size())});
    }
    return generations(count, closed);
  }

  // The generations that each field holds.
  using Held = std::map<std::string, std::vector<int>>;
  Held held(const Strings& ignored = {}) const {
    Held found;
    for (const Family& family :
         loaders::examine(LoadedHeap(heap_.write()).graph, lives_, ignored)) {
      for (const Holding& holding : family.holdings) {
        for (const HeldLoader& loader : holding.loaders)
          found[holding.pin.suspect].push_back(loader.generation);
      }
    }
    return found;
  }

  Census census_;
  Lives lives_;
};

TEST_F(DatedLeaks, EachPinHoldsItsOwnGenerationsAndTheNewestIsInUse) {
  const std::vector<Id> all = made(5, false);
  heap_.chain({"com.acme.Host.first"}, all[0]);
  heap_.chain({"com.acme.Host.listeners"}, heap_.list({all[3], all[1], all[4]}));
  heap_.chain({"com.acme.Host.pool"}, heap_.list({all[2]}));
  heap_.chain({"com.acme.Host.current"}, all[4]);
  EXPECT_EQ(held(), (Held{{"com.acme.Host.first", {1}},
                          {"com.acme.Host.listeners", {2, 4}},
                          {"com.acme.Host.pool", {3}}}));
  EXPECT_EQ(held({"*(plugin.jar)"}), Held());
}

TEST_F(DatedLeaks, AClosedLoaderIsOldEvenIfItIsTheNewestButOneThatWasNeverListedIsNot) {
  std::vector<Id> all = made(2, true);
  all.push_back(generations(1)[0]);
  heap_.chain({"com.acme.Host.listeners"}, heap_.list(all));
  EXPECT_EQ(held(), (Held{{"com.acme.Host.listeners", {1, 2}}}));
}

TEST_F(DatedLeaks, TheLivesOfLoadersThatWentBeforeTheDumpAreSkippedByTheirSize) {
  for (int iteration = 1; iteration <= 3; ++iteration) {
    for (const int classes : {40, 1}) {
      census_.alive.push_back(
          {std::to_string(census_.alive.size()), "java.net.URLClassLoader", classes});
    }
    lives_.follow(census_, {.iteration = iteration});
  }
  heap_.chain({"com.acme.Host.listeners"}, heap_.list(generations(3)));
  EXPECT_EQ(held(), (Held{{"com.acme.Host.listeners", {1, 2, 3}}}));
}

}  // namespace
}  // namespace leakloop::test
