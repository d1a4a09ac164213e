#pragma once

// What the analyzer finds in a heap dump.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/model/cause.h"
#include "analyzers/model/frame.h"
#include "analyzers/model/pin_facts.h"
#include "analyzers/model/suite.h"

namespace leakloop {

struct RecordCounts {
  int64_t classes = 0;
  int64_t instances = 0;
  int64_t object_arrays = 0;
  int64_t primitive_arrays = 0;
  int64_t roots = 0;

  bool operator==(const RecordCounts&) const = default;
};

struct PathStep {
  std::string via;  // The declaring class and the field.
  std::string to;
  int64_t repeats = 1;  // How often the path takes this step, as along a linked list.
  // The pin's suspect, where this step is it under another name. For a ThreadLocal's entry, that is
  // the field that holds the ThreadLocal.
  std::string alias;
  // These two are objects of the dump that is open, and are never stored.
  uint32_t node = 0;       // Where the step ends.
  uint32_t root_node = 0;  // Where the path starts. Only its first step has it.
};

// A place in the code that makes a pin. Unless it was seen, it is inferred from class files.
struct Site {
  std::string method;               // "com.acme.Shop.init"
  std::string file;                 // "com/acme/Shop.java"
  int line = 0;                     // Zero if the class has no line numbers.
  std::string role;                 // "registers", "stores" or "creates".
  std::string verb;                 // What happens to the culprit there, such as "started".
  std::optional<std::string> path;  // Of the source file, if it was found.
  std::optional<std::string> text;  // Of the line.
  bool is_seen = false;             // The JVM was seen to run it as it made a leaked object.
};

// What becomes of the loaders that a pin holds. Only a run can tell, and no single dump.
enum class PinState : uint8_t { kGrowing, kBounded, kExpiring };

std::string_view name_of(PinState state);
std::optional<PinState> pin_state_named(std::string_view name);

// Stands in place of a jar's name for what belongs to the JDK.
constexpr std::string_view kJdkSource = "JDK";

// What reports need in order to put a pin into words.
struct Explanation {
  // What a pin of plain objects is blamed for.
  enum class Fault : uint8_t { kGrowth, kFinishedTests, kAssertedObject };

  Fault fault = Fault::kGrowth;
  Remedy remedy = Remedy::kOfItsCause;
  std::optional<std::string> thread;  // The name of the thread that is to be fixed, if one is.
  std::string key_holder;  // The field that holds the pin's ThreadLocal, ClassValue or executor.
  bool holds_culprit =
      false;                 // If not, the pin has no culprit, or one that only its site suggests.
  std::string inner_holder;  // The field in its entries that has most of their bytes, and may grow.
  std::string other_holder;  // A field that has the same entries.
  bool is_on_a_stack = false;  // Only a running method keeps the holder.
  std::string closer;  // A method such as "com.acme.Client.close" that calls the holder's remover.
  bool is_remover_unused = false;  // No loaded class calls that remover.
  std::string library;  // The jar of the line that makes the pin, if its source is not here.
  int namesakes = 1;    // The lambdas of the culprit's class that the same suspect holds.
  // The classes of the objects that are made anew whenever the pin grows, for the witness to watch.
  std::vector<std::string> new_classes;
  bool sought_sites = false;
  std::string unread_class;  // The first one whose class file the search for sites could not read.
  std::string why_unread;
};

// One way in which loaders or plain objects are held.
struct Pin {
  Cause cause = Cause::kInstanceField;
  std::string suspect;  // The field that holds on.
  std::string jar;      // Where the suspect's class comes from; empty if unknown.
  int loaders = 0;
  std::optional<int> growth;  // Loaders gained since the first dump.
  std::string fingerprint;
  std::string advice;
  std::string root;
  std::vector<PathStep> path;
  std::string known;  // The reason for which it is accepted; empty if it is not.
  std::optional<PinState> state;
  std::vector<int> generations;  // The iterations that made the loaders that it holds.

  // The runs of release 0.1.0 lack the rest.
  std::string culprit;   // The leaked code's class by which the path enters its world; or empty.
  std::string headline;  // What goes wrong, in a sentence or two.
  std::string finding;  // The fingerprint of the pin that stands for all that the same fix removes.
  bool carried = false;       // Its loaders are held only by other old loaders.
  std::vector<Site> sites;    // The likeliest first.
  std::vector<Frame> stack;   // That was seen to make a leaked object, the innermost first.
  std::string sites_missing;  // Why there are no sites, or no lines in them.
  std::string loader_type;
  std::vector<std::string> v1_suspects;  // Whatever a `v1` fingerprint may have blamed for it.
  Limit limit;
  std::optional<Pile> pile;          // Only a pin of plain objects has one, and it has no loaders.
  std::optional<SuiteGrowth> suite;  // Only in a test JVM, where it stands for `facts`.
  // Only a run has these two, and only in its result.
  std::optional<PinFacts> facts;
  std::optional<Ruling> ruling;

  // A pin that was just found has this. One from a run folder has the words that it was stored
  // with instead: `headline`, `advice` and `sites_missing`.
  std::optional<Explanation> explanation;
};

// An old loader in one dump. Only a run knows its generation, its birth and its life.
struct HeldLoader {
  int index = 0;        // Tells it from the other loaders of that dump.
  bool closed = false;  // Its host has closed, stopped or disposed of it.
  int generation = 0;
  double born = 0;
  int64_t life = 0;  // The id of its life.
};

struct RootedPath {
  std::string root;
  std::vector<PathStep> steps;
};

// A pin, with the loaders that it holds in one dump.
struct Holding {
  Pin pin;
  std::string route;  // Matches pins over dumps. Those that differ only by culprit share one.
  std::vector<HeldLoader> loaders;
  std::map<int, RootedPath> paths;  // To each loader, by its index, on request. It is never stored.
};

struct DuplicateClass {
  std::string name;
  int loaders = 0;
};

// The loaders of one type that loaded the same thing, and what holds them.
struct Family {
  std::string type;
  std::string name;
  int strong = 0;
  int soft = 0;
  int finalizing = 0;
  int unexplained = 0;     // No path in the dump keeps them.
  bool in_gradle = false;  // The dump is of a Gradle daemon.

  // The rest is filled only for the families that were examined.
  int old_loaders = 0;  // Strongly held, and not in use.
  int stale = 0;        // The old loaders that are marked as closed or stopped.
  std::vector<Holding> holdings;
  std::vector<HeldLoader> pathless;     // Old loaders with no strong or soft path to them.
  std::vector<HeldLoader> softly_held;  // Old loaders with only a soft one.
  std::vector<Pin> soft_holders;
  std::vector<DuplicateClass> duplicates;  // The most frequent among the old loaders.

  // What cutting the pins would free.
  int freed_loaders = 0;
  int64_t freed_classes = 0;
  int64_t freed_bytes = 0;
};

// The plain objects of one dump. What old loaders hold is left out.
struct ObjectFindings {
  std::vector<Tally> tallies;  // Sorted by route.
  std::vector<Pin> pins;       // Of the routes that have gained since the dump before.
  int64_t live_bytes = 0;      // That are strongly held.
  int64_t shadows = 0;         // The entries of all holders that hold weakly or softly.
};

// What one dump of a run showed.
struct DumpFindings {
  std::string target;
  int pid = 0;
  int iteration = 0;
  double seconds = 0;         // Of the run, when the dump was taken.
  double paused_seconds = 0;  // That the run had spent in pauses by then.
  double cost_seconds = 0;    // Of taking and examining it.
  bool post_mortem = false;   // The JVM had run out of memory.
  std::vector<Family> families;
  std::optional<ObjectFindings> objects;  // Earlier releases did not look at them.
};

}  // namespace leakloop
