#pragma once

#include <string_view>

#include "reports/page.h"

namespace leakloop::reports {

// The words of the glossary that the text of this HTML uses, each with its meaning.
Views words_used_in(std::string_view html);

}  // namespace leakloop::reports
