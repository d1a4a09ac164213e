#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/jvm/discovery.h"
#include "harness/os/containers.h"

namespace leakloop::cli {

int jvms() {
  constexpr size_t kMostCommandLength = 200;
  Table table{.key = "jvms", .columns = {{"pid"}, {"java"}, {"container"}, {"command"}}};
  for (const JvmProcess& jvm : list_jvms()) {
    const std::string version = jvm.counters().text("java.property.java.version");
    const std::string container = container_of(jvm.pid());
    const std::string refusal = jvm.refusal();
    table.rows.push_back({std::to_string(jvm.pid()), version.empty() ? "?" : version,
                          container.empty() ? "-" : container,
                          jvm.command().substr(0, kMostCommandLength) +
                              (refusal.empty() ? "" : "  [no target: " + refusal + "]")});
  }
  print_result(std::span<const Table>(&table, 1), /*as_json=*/false);
  return 0;
}

}  // namespace leakloop::cli
