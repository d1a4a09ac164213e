#include "harness/jvm/flight_recording.h"

#include "support/text.h"

namespace leakloop {

void start_flight_recording(const Attach& attach) {
  // One that a killed run left goes on.
  if (contains(attach.try_command("JFR.check").text, "leakloop")) return;
  const AttachReply reply =
      attach.try_command("JFR.start name=leakloop settings=default maxsize=250M");
  if (contains(reply.text, "Started recording")) return;
  throw InputError("jfr: the JVM with pid {} does not record: {}", attach.process().pid(),
                   trimmed(reply.text));
}

void finish_flight_recording(const Attach& attach, const Exchange& exchange,
                             const fs::path& destination) {
  const std::string name = fmt::format("recording-{}.part", attach.process().pid());
  const Exchange unfinished(exchange, "unfinished");
  const AttachReply reply = attach.try_command(
      fmt::format(R"(JFR.dump name=leakloop filename="{}" path-to-gc-roots=true)",
                  unfinished.for_jvm(name).string()));
  attach.try_command("JFR.stop name=leakloop");
  if (!contains(reply.text, "Dumped")) {
    throw Error("the flight recording was not saved: {}", trimmed(reply.text));
  }
  fs::remove(destination);
  unfinished.fetch(name, destination);
  fs::permissions(destination,
                  fs::perms::owner_read | fs::perms::owner_write);  // It holds the environment.
}

}  // namespace leakloop
