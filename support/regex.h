#pragma once

// Matching of standard string views. RE2 takes a view type of its own, which since 2023 is Abseil's
// and cannot be made from a std::string_view.

#include <string_view>
#include <utility>

#include <re2/re2.h>

namespace leakloop {

inline re2::StringPiece as_piece(std::string_view text) { return {text.data(), text.size()}; }

inline std::string_view as_view(re2::StringPiece text) { return {text.data(), text.size()}; }

// Tells whether the pattern matches all of the text, and stores its groups as RE2::FullMatch does.
template <typename... Groups>
bool full_match(std::string_view text, const RE2& pattern, Groups&&... groups) {
  return RE2::FullMatch(as_piece(text), pattern, std::forward<Groups>(groups)...);
}

// The same for a match anywhere in the text.
template <typename... Groups>
bool partial_match(std::string_view text, const RE2& pattern, Groups&&... groups) {
  return RE2::PartialMatch(as_piece(text), pattern, std::forward<Groups>(groups)...);
}

}  // namespace leakloop
