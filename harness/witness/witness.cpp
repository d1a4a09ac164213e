#include "harness/witness/witness.h"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "harness/os/waiting.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {
namespace embedded {

std::string_view witness_files(std::string_view name);

}  // namespace embedded

namespace {

// What JVMTI's signature of the class starts with. A generated class has another number in each
// generation.
std::string signature_of(std::string name) {
  static const std::map<std::string, std::string> kPrimitives{
      {"boolean", "Z"}, {"byte", "B"}, {"char", "C"},  {"short", "S"},
      {"int", "I"},     {"long", "J"}, {"float", "F"}, {"double", "D"}};
  std::string dimensions;
  for (; name.ends_with("[]"); name.resize(name.size() - 2)) dimensions += '[';
  if (kPrimitives.contains(name)) return dimensions + kPrimitives.at(name);
  const bool is_generated =
      RE2::Replace(&name, R"((\$\$Lambda|\$MockitoMock|\$ByteBuddy).*)", "\\1");
  std::ranges::replace(name, '.', '/');
  return dimensions + "L" + name + (is_generated ? "" : ";");
}

}  // namespace

std::string_view witness_library() { return embedded::witness_files("witness.so"); }

Witness::Witness(const Attach& attach, const Exchange& exchange,
                 const std::set<std::string>& classes, std::string_view library)
    : attach_(attach), folder_(exchange, fmt::format("witness-{}", attach.process().pid())) {
  std::set<std::string> signatures;
  std::ranges::transform(classes, std::inserter(signatures, signatures.end()), signature_of);
  folder_.put("witness.so", library);
  folder_.put("classes", fmt::format("{}\n", fmt::join(signatures, "\n")));
  order("start:" + folder_.for_jvm("classes").string());
}

Witness::~Witness() {
  const CleanupScope cleanup;
  try {
    order("stop");
  } catch (const std::exception&) {
    return;  // The JVM has died, or hangs. The agent also stops by itself.
  }
}

void Witness::testify() const {
  attach_.command("GC.run");
  order("testify");
}

void Witness::order(const std::string& command) const {
  const AttachReply reply =
      attach_.request("load", {folder_.for_jvm("witness.so"), "true", command});
  if (reply.status != 0 || !full_match(trimmed(reply.text), "(?:return code: )?0"))
    throw AttachError("the witness failed: {}", trimmed(reply.text));
}

}  // namespace leakloop
