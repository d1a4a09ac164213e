#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

namespace leakloop {

// The value of an enum that has this name. `names` is in the order of the enum.
template <class Enum>
std::optional<Enum> value_named(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt
                              : std::optional(static_cast<Enum>(found - names.begin()));
}

}  // namespace leakloop
