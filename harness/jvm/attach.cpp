#include "harness/jvm/attach.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <utility>

#include "harness/os/descriptors.h"
#include "harness/os/waiting.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr double kStartSeconds = 5;
constexpr double kListenerSeconds = 30;
constexpr int kMostSignals = 6;  // Each that is not taken as a request prints a thread dump.
constexpr double kStoppedSeconds = 5;
constexpr size_t kMostArgumentBytes = 1024;

// SIGQUIT kills a process that has no handler, and may end one whose handler is not HotSpot's.
bool is_proven_to_take_sigquit(const JvmProcess& jvm) {
  const std::optional<JvmProcess> now = find_jvm(jvm.pid());
  if (!now || now->status.identity != jvm.status.identity || !now->status.catches_sigquit) {
    return false;
  }
  if (now->counters().text("sun.rt.jvmCapabilities").starts_with('1')) return true;
  return now->refusal().empty() && has_thread_named(jvm.pid(), "Signal Dispatcher");
}

// Tells the JVM that the next SIGQUIT asks for the listener, not for a thread dump.
class Trigger {
 public:
  Trigger(const Descriptor& tmp, const ProcessStatus& jvm)
      : tmp_(tmp), name_(fmt::format(".attach_pid{}", jvm.inner_pid)) {
    const ActingAs owner(jvm.uid, jvm.gid);  // JDK 8 ignores root's file.
    const Descriptor file(
        openat(tmp.get(), name_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0660));
    if (!file && errno != EEXIST)
      throw AttachError(
          "cannot create /tmp/{}: {}. HotSpot can open its attach socket only in /tmp, so give it "
          "a writable one, however small",
          name_, errno_text());
  }
  Trigger(const Trigger&) = delete;
  Trigger& operator=(const Trigger&) = delete;
  ~Trigger() { unlinkat(tmp_.get(), name_.c_str(), 0); }

 private:
  const Descriptor& tmp_;
  std::string name_;
};

}  // namespace

AttachReply parse_attach_reply(std::string_view bytes) {
  AttachReply reply;
  const size_t newline = bytes.find('\n');
  const std::string_view status = bytes.substr(0, newline);
  const auto [end, error] = std::from_chars(status.begin(), status.end(), reply.status);
  if (error != std::errc() || end != status.end() || newline == std::string_view::npos) {
    throw AttachError("it closed the connection without an answer");
  }
  reply.text = bytes.substr(newline + 1);
  return reply;
}

Attach::Attach(JvmProcess jvm, double timeout)
    : jvm_(std::move(jvm)),
      timeout_(timeout),
      tmp_(try_open_as_base(path_inside(jvm_.pid(), temporary_folder_of_jvms()))) {
  try {
    if (const std::string refusal = jvm_.refusal(); !refusal.empty())
      throw AttachError("{}", refusal);
    if (!tmp_) throw AttachError("its /tmp cannot be reached");
    streams_replies_ = contains(request("getversion", {"options"}).text, "2 streaming");
  } catch (const AttachError& error) {
    throw InputError("cannot attach to the JVM with pid {}: {}", jvm_.pid(), error.what());
  }
  jvm_ = find_jvm(jvm_.pid()).value_or(jvm_);  // One that was still starting has counters now.
}

Descriptor Attach::try_connect() const {
  const ActingAs owner(jvm_.status.uid, jvm_.status.gid);  // JDK 8 drops root's connection.
  Descriptor socket =
      try_connect_to_socket(path_of(tmp_) / fmt::format(".java_pid{}", jvm_.status.inner_pid));
  return socket && peer_of(socket) == jvm_.pid() ? std::move(socket) : Descriptor();
}

Descriptor Attach::start_listener() const {
  const ProcessIdentity& identity = jvm_.status.identity;
  Descriptor socket;
  const auto listens_or_is_gone = [&] {
    socket = try_connect();
    return socket || !is_alive(identity);
  };
  // A JVM that is starting has no handler yet. One with -Xrs never will, but listens unasked.
  if (!wait_until([&] { return listens_or_is_gone() || is_proven_to_take_sigquit(jvm_); },
                  kStartSeconds)) {
    const std::string refusal = find_jvm(jvm_.pid()).value_or(jvm_).refusal();
    throw AttachError("{}", !refusal.empty()
                                ? refusal
                                : "it has no attach socket, and cannot take the SIGQUIT that would "
                                  "open one (as with -Xrs); restart it");
  }
  const std::optional<ProcessStatus> status = status_of(jvm_.pid());
  if (!socket && status && status->identity == identity) {
    if (status->is_stopped) throw AttachError("it is stopped (SIGSTOP)");
    const Trigger trigger(tmp_, jvm_.status);
    // A JVM ignores a signal that comes before its start-up is complete, so we ask again.
    bool is_settled = false;
    for (int sent = 0; sent < kMostSignals && !is_settled; ++sent) {
      if (is_proven_to_take_sigquit(jvm_)) send_signal(identity, SIGQUIT);
      is_settled = wait_until(listens_or_is_gone, kListenerSeconds / kMostSignals);
    }
    if (!is_settled) {
      throw AttachError(
          "it opened no attach socket within {}; it may hang, or have attach disabled",
          format_duration(kListenerSeconds));
    }
  }
  if (!socket) throw AttachError("it has exited");
  return socket;
}

std::string Attach::read_reply(const Descriptor& socket, std::string_view request) const {
  const double deadline = monotonic_seconds() + timeout_;
  double last_seen_running = monotonic_seconds();
  std::string reply;
  std::array<char, 65536> buffer{};
  while (true) {
    pollfd watched{socket.get(), POLLIN, 0};
    if (poll(&watched, 1, 100) > 0) {
      const ssize_t count = recv(socket.get(), buffer.data(), buffer.size(), 0);
      if (count <= 0) return reply;
      reply.append(buffer.data(), static_cast<size_t>(count));
      continue;
    }
    throw_if_interrupted();
    const double now = monotonic_seconds();
    if (!status_of(jvm_.pid()).value_or(ProcessStatus()).is_stopped) last_seen_running = now;
    if (now - last_seen_running > kStoppedSeconds) {
      throw AttachError("it is stopped (SIGSTOP), and {} timed out", request);
    }
    if (now > deadline) {
      throw AttachError("{} timed out after {}", request, format_duration(timeout_));
    }
  }
}

AttachReply Attach::request(std::string_view operation, std::vector<std::string> arguments) const {
  const std::string title = operation == "jcmd" ? arguments.at(0) : std::string(operation);
  // A streamed reply is many times slower, and holds the JVM at a safepoint while we read it.
  std::string body = std::string(operation) + (streams_replies_ ? " streaming=0" : "") + '\0';
  arguments.resize(3);
  for (const std::string& argument : arguments) {
    if (argument.size() > kMostArgumentBytes || contains(argument, "\n")) {
      throw AttachError("the attach protocol cannot carry \"{}\"", argument);
    }
    body += argument + '\0';
  }
  const std::string message = streams_replies_
                                  ? fmt::format("2{0}{1}{0}{2}", '\0', body.size(), body)
                                  : fmt::format("1{}{}", '\0', body);

  Descriptor socket = try_connect();
  if (!socket) socket = start_listener();  // Cleaners of /tmp delete old sockets.
  if (!send_whole(socket, message)) {
    throw AttachError("it takes no request: {}", errno_text());
  }
  return parse_attach_reply(read_reply(socket, title));
}

std::string Attach::command(const std::string& line) const {
  AttachReply reply = try_command(line);
  if (reply.status != 0) throw AttachError("{} failed: {}", line, trimmed(reply.text));
  return std::move(reply.text);
}

std::string Attach::flag(const std::string& name) const {
  const std::string reply(trimmed(request("printflag", {name}).text));
  if (reply == "-XX:+" + name) return "true";
  if (reply == "-XX:-" + name) return "false";
  const std::string prefix = "-XX:" + name + "=";
  return reply.starts_with(prefix) ? reply.substr(prefix.size()) : "";
}

}  // namespace leakloop
