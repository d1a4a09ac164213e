#include "reports/glossary.h"

#include <array>
#include <deque>

#include <fmt/format.h>

#include "support/regex.h"

namespace leakloop::reports {
namespace {

struct Word {
  const char* name;
  const char* forms;  // A regular expression.
  const char* meaning;
};

// docs/glossary.md says the same of the words that are leakloop's own, and has more of them.
constexpr auto kWords = std::to_array<Word>({
    {"bounded", "bounded", "It stays within a limit, as a cache does."},
    {"culprit", "culprit",
     "The class of the objects that pile up; or of the object by which a path enters the leaked "
     "code."},
    {"expiring", "expiring", "Time frees what it holds."},
    {"family", "famil(?:y|ies)", "The loaders of one type that load the same thing."},
    {"finding", "findings?", "One thing to fix, with all the pins that this fix removes."},
    {"fingerprint", "fingerprints?",
     "A name that a pin has in every run, so that a scenario can accept it."},
    {"GC root", "GC root",
     "Where a path starts: something that the JVM keeps by itself, such as a thread or a class."},
    {"generation", "generations?", "The loaders that one iteration made."},
    {"holder", "holders?", "The collection, array or field in which objects or loaders gather."},
    {"iteration", "iterations?",
     "One turn of the loop, such as a build or some requests. In a watch, it is one interval."},
    {"limit", "limits?",
     "How many entries a holder keeps at most, or for how long, as its code or its fields say."},
    {"metaspace", "metaspace", "The memory outside the heap in which the JVM keeps its classes."},
    {"old loader", "old (?:class )?loaders?",
     "A class loader that is no longer in use, since it is closed or has been replaced. It should "
     "have been freed."},
    {"pin", "pins?", "One chain of references that keeps leaked objects or old loaders alive."},
    {"ruled", "ruled",
     "The word after it names the row of leakloop's rule that applies to the pin."},
    {"stale", "stale", "Marked as closed or stopped by the program that made it."},
    {"strongly held", "strongly (?:held|reachable)",
     "Kept by ordinary references, so that no collection can free it."},
    {"target", "targets?", "A JVM that leakloop observes."},
    {"warm-up", "warm-up",
     "The first iterations, in which a healthy JVM still fills its caches. They are not judged."},
    {"world", "worlds?",
     "A loader, its classes and their instances. One reference into it keeps all its classes "
     "loaded."},
});

// One for each word, in their order. Only what follows the end of a tag is text.
std::deque<RE2> patterns_of_words() {
  std::deque<RE2> patterns;
  for (const Word& word : kWords)
    patterns.emplace_back(fmt::format(R"((?i)>(?:[^<]*[ (])?{}[ .,:;)<])", word.forms));
  return patterns;
}

}  // namespace

Views words_used_in(std::string_view html) {
  static const std::deque<RE2> kPatterns = patterns_of_words();
  Views words;
  for (size_t index = 0; index < kWords.size(); ++index) {
    const Word& word = kWords.at(index);
    if (partial_match(html, kPatterns[index]))
      words.emplace_back(Fields{{"word", word.name}, {"meaning", word.meaning}});
  }
  return words;
}

}  // namespace leakloop::reports
