#pragma once

// Fills the Mustache templates of the folder `templates`, which escape every value.

#include <functional>
#include <string>
#include <string_view>

#include <mustache.hpp>

#include "analyzers/model/table.h"

namespace leakloop::reports {

using View = kainjow::mustache::data;
using Views = kainjow::mustache::list;
using Fields = kainjow::mustache::object;

// Text from outside must come through here, since HTML cannot hold control characters.
View shown(std::string_view text);

// The URL that a cell links to; empty for none.
using LinkOf = std::function<std::string(const Column& column, const std::string& text)>;

View view_of(const Table& table, const LinkOf& link_of = {});

// The template `body`.html inside the common page.
std::string render_page(std::string_view body, std::string_view title, View view);

}  // namespace leakloop::reports
