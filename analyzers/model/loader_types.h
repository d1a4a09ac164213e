#pragma once

#include <string_view>

namespace leakloop {

constexpr std::string_view kBootLoaderName = "<boot class loader>";

// The JDK's own loaders, of which there is one each.
inline bool is_built_in_loader(std::string_view type) {
  return type == kBootLoaderName || type.starts_with("jdk.internal.loader.ClassLoaders$") ||
         type.starts_with("sun.misc.Launcher$");
}

// Loaders that reflection and Groovy make for one call site each. They come by the hundred in a
// healthy JVM, and go with their parent.
inline bool is_call_site_loader(std::string_view type) {
  return type.ends_with(".reflect.DelegatingClassLoader") ||
         type.ends_with(".callsite.CallSiteClassLoader");
}

inline bool can_leak(std::string_view type) {
  return !is_built_in_loader(type) && !is_call_site_loader(type);
}

}  // namespace leakloop
