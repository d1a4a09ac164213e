#pragma once

// The calls on files and sockets that differ from system to system.

#include <string_view>

#include "support/file.h"

namespace leakloop {

// Opens a folder only to reach what is in it, which needs no right to list it. The result is empty
// on failure.
Descriptor try_open_as_base(const fs::path& folder);

// A path to an open folder or file. It is short enough for a socket's address, and needs no rights
// on the folders above.
fs::path path_of(const Descriptor& file);

// These two return false on failure, with errno set.
bool copy_contents(const Descriptor& source, const Descriptor& destination);
bool flush_contents(const Descriptor& file);

// Connects to a Unix socket without waiting. The result is empty on failure.
Descriptor try_connect_to_socket(const fs::path& path);

// Listens on a free port of 127.0.0.1. Throws an Error if it cannot.
Descriptor listen_on_loopback();
int port_of(const Descriptor& socket);

// The result is empty if nobody is waiting.
Descriptor try_accept(const Descriptor& listener);

// Whether reading or accepting can go on within so many seconds.
bool has_input(const Descriptor& socket, double seconds);

// The pid at the other end of a Unix socket.
int peer_of(const Descriptor& socket);

// Returns whether all of the message was sent. A peer that has gone raises no SIGPIPE.
bool send_whole(const Descriptor& socket, std::string_view message);

}  // namespace leakloop
