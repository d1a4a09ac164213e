#pragma once

// Ranks the places in some classes that may have made a pin.
//
// Each instruction that calls the cause's API, stores into the field, or makes the culprit is a
// candidate. It gains points for each clue around it, and most for those in its own method. This is
// inference from code: nothing is known of what ran. A wrong line costs more than none, so a call
// of the API that nothing ties to the pin is dropped, unless it is the only one.

#include <set>
#include <span>
#include <string>
#include <vector>

#include "analyzers/classes/class_file.h"
#include "analyzers/model/dump_findings.h"

namespace leakloop::classes {

// How the culprit gets into a field.
enum class FieldUse : uint8_t {
  kWritten,
  kFilled,         // By a call such as `add` or `put`.
  kFilledOrAsked,  // Or by `get`, as a ThreadLocal and a ClassValue compute their values.
};

// What a dump says of a pin. Classes are written with dots.
struct Clues {
  std::string culprit;           // For a lambda, its class up to "$$Lambda".
  bool is_class_object = false;  // The culprit is held as a Class, and not as an instance.
  std::string field;             // "com.acme.Host.listeners": the suspect, or what stands for it.
  FieldUse field_use = FieldUse::kWritten;
  bool happens_often = false;   // In one loader, so not in a static initializer.
  std::set<std::string> tests;  // The test classes after which the pin grew.
  int namesake =
      0;  // Of several lambdas of one class that are held alike, which one it is, from 1.
  bool has_new_threads = false;  // The pin's threads are started anew, again and again.
  std::string thread_name;
  std::set<std::string> running;            // The names of the methods on the thread's stack.
  std::span<const std::string_view> calls;  // The cause's API, as globs on "Class.method".
  std::string_view verb;                    // What that API does: "started", "registered".
};

class SiteRanking {
 public:
  explicit SiteRanking(Clues clues);

  // The class must outlive the ranking. A registry is code that others hand their objects to, so
  // the line to fix is its caller's.
  void add(const ClassFile& file, bool is_registry = false);

  // Whether one site has so much for it that more classes would hardly change the order.
  bool is_confident() const;

  // The few likeliest, without paths.
  std::vector<Site> best() const;

 private:
  struct Candidate {
    int points = 0;
    const ClassFile* file = nullptr;
    const Method* method = nullptr;
    int line = 0;
    std::string_view role;
    bool is_loose = false;         // It calls the API, and nothing ties it to the pin.
    bool is_handover = false;      // It gives the culprit to other code, which may call the API.
    bool is_near_culprit = false;  // Its method makes the culprit.
  };

  // The lines are sorted.
  struct MethodClues {
    std::vector<int> making_lines;  // That make the culprit.
    std::vector<int> naming_lines;  // That name its thread, or the lambda that this runs.
    std::set<int>
        fetching_lines;  // That read a field with the culprit, or ask for a loader to set.
    std::vector<const Instruction*> handovers;
    bool uses_field = false;
    bool excuses_calls = false;  // Its calls of the API undo each other, or are on another thread.
  };

  bool is_running(const Instruction& instruction) const;
  bool makes_culprit(const ClassFile& file, const Instruction& instruction) const;
  bool names_field(const Instruction& instruction) const;
  bool names_thread(const Instruction& instruction) const;
  bool calls_api(const Instruction& instruction) const;
  const Instruction* handover_after(const Method& method, const Instruction& making) const;
  void note_fields_with_culprit(const ClassFile& file, const Method& method);
  bool ties_call(const Instruction& call, int context, int class_points) const;
  MethodClues clues_in(const ClassFile& file, const Method& method) const;
  int points_for_call(const Method& method, const MethodClues& near, const Instruction& call) const;
  int points_for_writing(const Method& method, int context) const;
  int points_for_making(const Instruction& instruction) const;
  bool is_known_to_take_part(const ClassFile& file) const;
  int points_for_class(const ClassFile& file) const;
  void add_method(const ClassFile& file, const Method& method, int class_points);
  std::vector<Candidate> callers_of_stores() const;
  std::vector<Candidate> ranked_candidates() const;

  Clues clues_;
  // These three are written with slashes, as in class files.
  std::string culprit_;
  std::string field_owner_;
  std::string field_name_;
  bool is_lambda_;
  std::vector<std::string> accessors_;  // The names that a getter of the field may have.
  std::set<std::string_view> fields_with_culprit_;  // Of the class that is being added.
  std::vector<const ClassFile*> files_;
  std::set<const ClassFile*> registries_;
  std::vector<Candidate> candidates_;
};

// "com.acme.Shop" for "com.acme.Shop$Cart$1".
inline std::string_view outermost_class(std::string_view name) {
  return name.substr(0, name.find('$', name.find_last_of("./") + 2));
}

}  // namespace leakloop::classes
