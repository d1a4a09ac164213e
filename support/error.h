#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/format.h>

namespace leakloop {

// An error whose message is formatted like fmt::format.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// Something the user can correct: a file, a flag, a pid. Ends the program with exit code 2.
class InputError : public Error {
 public:
  using Error::Error;
};

inline std::string errno_text() { return std::generic_category().message(errno); }

}  // namespace leakloop
