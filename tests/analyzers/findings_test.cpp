// Culprits, findings and fingerprints, on built heaps.

#include <random>
#include <set>

#include <fmt/format.h>

#include "analyzers/heap/names.h"
#include "analyzers/loaders/examine.h"
#include "analyzers/model/finding.h"
#include "analyzers/model/fingerprints.h"
#include "analyzers/pins/v1_fingerprints.h"
#include "analyzers/verdict/acceptance.h"
#include "reports/note_wording.h"
#include "reports/remedies.h"
#include "reports/reports.h"
#include "support/text.h"
#include "tests/support/heap_builder.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

using InAnyOrder = std::multiset<std::string>;

class BuiltFindings : public testing::Test {
 protected:
  BuiltFindings() {
    for (int index = 0; index < 4; ++index) plugins_.push_back(heap_.plugin());
  }

  // An instance of a class of this name in each generation.
  std::vector<Id> instances_of(const std::string& name) {
    std::vector<Id> instances;
    instances.reserve(plugins_.size());
    for (const HeapBuilder::Plugin& plugin : plugins_)
      instances.push_back(heap_.object(heap_.define(name, plugin.loader)));
    return instances;
  }

  InAnyOrder titles() const {
    InAnyOrder found;
    for (const Leak& leak : analyze(heap_).leaks) {
      for (const Pin& pin : leak.pins) found.insert(reports::title_of(pin));
    }
    return found;
  }

  Id access_context(Id domain) {
    return heap_.object("java.security.AccessControlContext", {{"context", heap_.array({domain})}});
  }

  HeapBuilder heap_;
  std::vector<HeapBuilder::Plugin> plugins_;
};

TEST_F(BuiltFindings, TwoCulpritsInOneListAreTwoPinsAndTwoFindings) {
  std::vector<Id> all = instances_of("com.acme.Audit");
  std::ranges::copy(instances_of("com.acme.Mail"), std::back_inserter(all));
  heap_.chain({"com.acme.Host.listeners"}, heap_.list(all));
  EXPECT_EQ(titles(), (InAnyOrder{"com.acme.Host.listeners, which holds com.acme.Audit",
                                  "com.acme.Host.listeners, which holds com.acme.Mail"}));
  const Analysis analysis = analyze(heap_);
  const std::vector<Finding> findings = findings_of(analysis.leaks);
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_TRUE(findings[0].shares_loaders);
}

TEST_F(BuiltFindings, AnEntryForAWholeFieldStillAcceptsEachOfItsCulprits) {
  std::vector<Id> all;
  for (char name = 'A'; name < 'M'; ++name)
    std::ranges::copy(instances_of(fmt::format("com.acme.{}", name)), std::back_inserter(all));
  heap_.chain({"com.acme.Host.listeners"}, heap_.list(all));
  const Analysis analysis = analyze(heap_);
  EXPECT_EQ(findings_of(analysis.leaks).size(), 1U);
  ASSERT_EQ(analysis.leaks.at(0).pins.size(), 12U);
  const auto entry_for = [](const char* field) {
    return KnownLeaks{
        {fingerprint_v2(Cause::kStaticField, field, "various", "java.net.URLClassLoader"), ""}};
  };
  for (const Pin& pin : analysis.leaks[0].pins) {
    EXPECT_EQ(verdict::entries_naming(pin, entry_for("com.acme.Host.listeners")).size(), 1U);
    EXPECT_EQ(verdict::entries_naming(pin, entry_for("com.acme.Host.others")).size(), 0U);
  }
}

TEST_F(BuiltFindings, TheCulpritOfARegistrationDoesNotDependOnTheOrderOfItsFields) {
  const std::vector<Id> drivers = instances_of("com.acme.Driver");
  const std::vector<Id> actions = instances_of("com.acme.Driver$Action");
  std::vector<Id> registrations(drivers.size());
  for (size_t index = 0; index < drivers.size(); ++index) {
    registrations[index] =
        heap_.object("java.sql.DriverInfo", {{"da", actions[index]}, {"driver", drivers[index]}});
  }
  heap_.chain({"java.sql.DriverManager.registeredDrivers"}, heap_.list(registrations));
  const Analysis analysis = analyze(heap_);
  ASSERT_EQ(analysis.leaks.at(0).pins.size(), 1U);
  EXPECT_EQ(analysis.leaks[0].pins[0].culprit, "com.acme.Driver");
}

TEST_F(BuiltFindings, ClassesWithANewNameInEachGenerationAreOnePin) {
  std::vector<Id> all;
  all.reserve(plugins_.size());
  for (const HeapBuilder::Plugin& plugin : plugins_)
    all.push_back(
        heap_.object(heap_.define(fmt::format("Script{:c}", 'A' + all.size()), plugin.loader)));
  heap_.chain({"com.acme.Host.scripts"}, heap_.list(all));
  EXPECT_EQ(analyze(heap_).leaks.at(0).pins.at(0).loaders, 4);
}

TEST_F(BuiltFindings, ACacheIsOnePinThroughTheFieldThatAccumulates) {
  std::vector<Id> entries;
  for (const HeapBuilder::Plugin& plugin : plugins_) {
    const Id field =
        heap_.object("lib.Field", {{"type", heap_.define("com.acme.Part", plugin.loader)}});
    entries.push_back(
        heap_.object("lib.Type", {{"raw", plugin.type}, {"fields", heap_.list({field})}}));
  }
  heap_.chain({"lib.Mapper.INSTANCE", "lib.Mapper.types"}, heap_.list(entries));
  EXPECT_EQ(titles(), InAnyOrder{"lib.Mapper.types, which holds com.acme.Plugin"});
}

TEST_F(BuiltFindings, AHolderBehindAnothersObjectIsFound) {
  for (const HeapBuilder::Plugin& plugin : plugins_) {
    const Id domain =
        heap_.object("java.security.ProtectionDomain", {{"classloader", plugin.loader}});
    for (const char* name : {"mailer", "reaper"})
      heap_.thread(name, {{"inheritedAccessControlContext", access_context(domain)}});
  }
  const Analysis analysis = analyze(heap_);
  InAnyOrder roots;
  for (const Pin& pin : analysis.leaks.at(0).pins)
    roots.insert(fmt::format("{} {}", pin.loaders, pin.root));
  EXPECT_EQ(roots, (InAnyOrder{R"(4 thread "mailer" (java.lang.Thread))",
                               R"(4 thread "reaper" (java.lang.Thread))"}));
}

// Holders reach the loaders through objects of the JDK, which they share at random.
TEST(BuiltFindingsProperty, EveryHolderIsReportedAndNothingElse) {
  size_t hidden = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    HeapBuilder heap;
    std::vector<std::pair<Id, bool>> nodes{
        {heap.object("java.lang.Object"), false}};  // With whether it reaches a loader.
    for (int index = 0; index < 3; ++index) nodes.emplace_back(heap.plugin().instance, true);
    for (int index = 0; index < 10; ++index) {
      const auto left = nodes[random() % nodes.size()];
      const auto right = nodes[random() % nodes.size()];
      nodes.emplace_back(
          heap.object("java.lang.Pair", {{"left", left.first}, {"right", right.first}}),
          left.second || right.second);
    }
    std::set<std::string> holders;
    for (int index = 0; index < 8; ++index) {
      const auto [node, reaches] = nodes[random() % nodes.size()];
      const std::string field = fmt::format("com.acme.Host.field{:c}", 'A' + index);
      heap.chain({field}, node);
      if (reaches) holders.insert(field);
    }
    std::set<std::string> reported;
    for (const Leak& leak : analyze(heap).leaks) {
      for (const Pin& pin : leak.pins) reported.insert(pin.suspect);
    }
    EXPECT_EQ(reported, holders) << seed;
    hidden += holders.size() > 3 ? 1 : 0;
  }
  EXPECT_GT(hidden, 100U);
}

TEST_F(BuiltFindings, AParentBelongsToTheFindingOfItsChild) {
  for (const HeapBuilder::Plugin& plugin : plugins_) {
    const HeapBuilder::Plugin parent = heap_.plugin(true, "base.jar", "com.acme.Base");
    heap_.set(plugin.loader, "parent", parent.loader);
    heap_.set_static(plugin.type, "base", parent.instance);
    heap_.thread("poller", {{"target", plugin.instance}, {"contextClassLoader", plugin.loader}});
  }
  const Analysis analysis = analyze(heap_);
  const std::vector<Finding> findings = findings_of(analysis.leaks);
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_EQ(findings[0].members.size(), 2U);
  EXPECT_EQ(findings[0].loaders, 8);
  EXPECT_EQ(reports::headline_of(findings[0].pin()),
            R"(Thread "poller" is never stopped. It runs com.acme.Plugin.)");
}

TEST_F(BuiltFindings, TheValuesOfAWeakMapGoWithTheirKeys) {
  heap_.chain({"com.acme.Host.listeners"}, heap_.list(instances_of("com.acme.Audit")));
  const int64_t before = analyze(heap_).leaks.at(0).retained_bytes;
  const Id shared = heap_.bytes(1 << 20);
  heap_.chain({"com.acme.Host.buffer"}, heap_.list({heap_.list({heap_.list({shared})})}));
  heap_.type("java.util.WeakHashMap$Entry", "java.lang.ref.WeakReference");
  std::vector<Id> entries;
  entries.reserve(plugins_.size());
  for (const HeapBuilder::Plugin& plugin : plugins_) {
    entries.push_back(heap_.object(
        "java.util.WeakHashMap$Entry",
        {{"referent", plugin.loader}, {"value", heap_.array({heap_.bytes(10'000), shared})}}));
  }
  // The search comes to the loaders by a shorter way, and so before it comes to the entries.
  for (const HeapBuilder::Plugin& plugin : plugins_)
    heap_.root(hprof::Tag::kRootJniGlobal, plugin.loader);
  heap_.chain({"com.acme.Logs.byLoader"}, heap_.array(entries));
  EXPECT_NEAR(static_cast<double>(analyze(heap_).leaks.at(0).retained_bytes - before), 40'000, 400);
}

TEST_F(BuiltFindings, AFixFreesWhatOnlyTheRemovedElementsHold) {
  std::vector<Id> elements{heap_.bytes(1 << 20)};  // The host's own, which stays.
  for (const Id instance : instances_of("com.acme.Audit")) {
    elements.push_back(
        heap_.object("java.lang.Thread", {{"target", instance}, {"context", heap_.bytes(10'000)}}));
  }
  heap_.chain({"com.acme.Host.hooks"}, heap_.list(elements));
  EXPECT_NEAR(static_cast<double>(analyze(heap_).leaks.at(0).retained_bytes), 42'000, 2'000);
}

TEST_F(BuiltFindings, ACompilersHoldOnALoaderIsNoPin) {
  heap_.chain({"com.acme.Host.listeners"}, heap_.list(instances_of("com.acme.Audit")));
  heap_.root(hprof::Tag::kRootJniGlobal, plugins_[0].loader);
  EXPECT_EQ(titles().size(), 1U);
  for (const HeapBuilder::Plugin& plugin : plugins_)
    heap_.root(hprof::Tag::kRootJniGlobal, plugin.loader);
  EXPECT_EQ(titles().size(), 2U);
}

TEST_F(BuiltFindings, NobodyIsToldToChangeTheJdkOrHearsOfAGradleThatIsNotThere) {
  heap_.chain({"jdk.internal.Registry.ALL"}, heap_.list(instances_of("com.acme.Audit")));
  heap_.chain({"com.acme.Host.cache"}, heap_.reference("SoftReference", heap_.plugin().instance));
  const Analysis analysis = analyze(heap_);
  EXPECT_LACKS(reports::advice_of(analysis.leaks.at(0).pins.at(0)), "Registry");
  EXPECT_LACKS(reports::text_of(analysis.notes.at(0)), "Gradle");
  heap_.type("org.gradle.launcher.daemon.server.Daemon");
  EXPECT_CONTAINS(reports::text_of(analyze(heap_).notes.at(0)), "Gradle");
}

TEST(BuiltFindingsWiped, AreNamedByTheirClasses) {
  HeapBuilder heap;
  for (int index = 0; index < 3; ++index)
    heap.thread(std::string(6, '\0'),
                {{"target", heap.plugin(true, std::string(9, '\0')).instance}});
  // The builder puts a folder before the jar's name.
  std::string file = heap.write();
  for (size_t at = 0; (at = file.find("/opt/", at)) != std::string::npos;)
    file.replace(at, 5, 5, '\0');
  const std::string text =
      reports::terminal(loaders::analyze(LoadedHeap(file).graph, {}), reports::Colour::kOff);
  EXPECT_CONTAINS(text, "Note (wiped)");
  EXPECT_CONTAINS(text, "A thread is never stopped. It runs com.acme.Plugin.");
  EXPECT_CONTAINS(text, "URLClassLoader (com.acme.*)");
  EXPECT_LACKS(text, "\xEF\xBF\xBD");
}

TEST_F(BuiltFindings, ManyFindingsFitOnOneScreenAndJsonHasAll) {
  for (int index = 0; index < 40; ++index)
    heap_.chain({fmt::format("com.acme.Host.list{}", index)},
                heap_.list(instances_of("com.acme.Audit")));
  const Analysis analysis = analyze(heap_);
  const std::string text = reports::terminal(analysis, reports::Colour::kOff);
  EXPECT_LE(lines_of(text).size(), 60U);
  EXPECT_CONTAINS(text, "Left out: ");
  EXPECT_LE(lines_of(reports::markdown(RunResult{.leaks = analysis.leaks})).size(), 60U);
  EXPECT_CONTAINS(reports::json(analysis), "com.acme.Host.list39 keeps");
  EXPECT_CONTAINS(reports::html(analysis), "com.acme.Host.list39 keeps");
}

// Users commit fingerprints: these values must never change.
TEST_F(BuiltFindings, FingerprintsAreStable) {
  EXPECT_EQ(
      pins::fingerprint_v1("static-field", "com.acme.Host.listeners", "com.acme.PluginLoader"),
      "v1:ccacf4fbc265bd47");
  heap_.chain({"com.acme.Host.listeners"}, heap_.list(instances_of("com.acme.Audit")));
  for (const Id task : instances_of("com.acme.Poller")) heap_.thread("poller", {{"target", task}});
  InAnyOrder fingerprints;
  for (const Leak& leak : analyze(heap_).leaks) {
    for (const Pin& pin : leak.pins) fingerprints.insert(pin.fingerprint);
  }
  EXPECT_EQ(fingerprints, (InAnyOrder{"v2:c5e3ea39ab469bba", "v2:c64f20d3e9c892c0"}));
}

TEST_F(BuiltFindings, AV1FingerprintOfALeafStillNamesItsPin) {
  std::vector<Id> entries;
  entries.reserve(plugins_.size());
  for (const HeapBuilder::Plugin& plugin : plugins_)
    entries.push_back(heap_.object("lib.Type", {{"raw", plugin.type}}));
  heap_.chain({"lib.Mapper.types"}, heap_.list(entries));
  const Pin pin = analyze(heap_).leaks.at(0).pins.at(0);
  const auto stored = [](const char* field) {
    return Pin{.fingerprint =
                   pins::fingerprint_v1("static-field", field, "java.net.URLClassLoader")};
  };
  EXPECT_TRUE(verdict::is_same_pin(stored("lib.Type.raw"), pin));
  EXPECT_FALSE(verdict::is_same_pin(stored("lib.Type.other"), pin));
}

TEST(PortableNames, AreTheSameForEveryCompiler) {
  for (const char* name : {"a.B$$Lambda$12/0x0000000800c01234", "a.B$$Lambda+0x00007f00",
                           "a.B$$Lambda$3.1831932724", "a.B$1", "a.B$12$3", "a.B$start$1",
                           "a.B$start$$inlined$timer$1", "a.B$_run_closure2", "a.B$$anon$4"}) {
    EXPECT_EQ(heap::portable_class_name(name), "a.B$") << name;
  }
  EXPECT_EQ(heap::portable_class_name("a.B$Inner$2"), "a.B$Inner$");
  EXPECT_EQ(heap::portable_class_name("a.B$Inner2"), "a.B$Inner2");
  EXPECT_EQ(heap::portable_class_name("jdk.proxy2.$Proxy17"),
            heap::portable_class_name("com.sun.proxy.$Proxy4"));
  EXPECT_EQ(heap::portable_field_name("a.B$1.val$x"),
            heap::portable_field_name("a.B$$Lambda.arg$1"));
  EXPECT_NE(heap::portable_field_name("a.B.cache1"), heap::portable_field_name("a.B.cache2"));
}

}  // namespace
}  // namespace leakloop::test
