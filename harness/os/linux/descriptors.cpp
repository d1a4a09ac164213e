#include "harness/os/descriptors.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <fmt/format.h>

namespace leakloop {

Descriptor try_open_as_base(const fs::path& folder) {
  return try_open(folder, O_PATH | O_DIRECTORY);
}

fs::path path_of(const Descriptor& file) { return fmt::format("/proc/self/fd/{}", file.get()); }

bool copy_contents(const Descriptor& source, const Descriptor& destination) {
  ssize_t sent = 1;
  while (sent > 0) sent = sendfile(destination.get(), source.get(), nullptr, size_t{1} << 30);
  return sent == 0;
}

bool flush_contents(const Descriptor& file) { return fdatasync(file.get()) == 0; }

Descriptor try_connect_to_socket(const fs::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.string().copy(address.sun_path, sizeof address.sun_path - 1);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0)
    return Descriptor();
  return socket;
}

int peer_of(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer.pid;
}

bool send_whole(const Descriptor& socket, std::string_view message) {
  return send(socket.get(), message.data(), message.size(), MSG_NOSIGNAL) == std::ssize(message);
}

}  // namespace leakloop
