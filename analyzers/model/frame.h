#pragma once

#include <algorithm>
#include <string>

namespace leakloop {

struct Frame {
  std::string method;  // With its class: "com.acme.Host.main".
  std::string file;    // "Host.java"
  int line = 0;        // Zero if it is not known.

  std::string class_name() const { return method.substr(0, method.rfind('.')); }

  // "com/acme/Host.java"
  std::string file_in_package() const {
    std::string folder = class_name().substr(0, class_name().rfind('.') + 1);
    std::ranges::replace(folder, '.', '/');
    return folder + file;
  }

  // "com.acme.Host.main (Host.java:31)"
  std::string text() const {
    return line == 0 ? method : method + " (" + file + ":" + std::to_string(line) + ")";
  }
};

}  // namespace leakloop
