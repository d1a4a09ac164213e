#pragma once

// Fills the Mustache templates of the folder `templates`, which escape every value.

#include <string>
#include <string_view>

#include <mustache.hpp>

#include "analyzers/model/table.h"

namespace leakloop::reports {

using View = kainjow::mustache::data;
using Views = kainjow::mustache::list;
using Fields = kainjow::mustache::object;

// Text from outside must come through one of these, since HTML cannot hold control characters.
View shown(std::string_view text);
View shown_unless_empty(std::string_view text);  // False, which hides a section, for an empty text.
View shown_exactly(std::string_view text);       // Keeps tabs and newlines, and pictures the rest.

// Leaves only letters, digits and `._-/` as they are, so the text cannot become a URL of its own.
std::string url_encoded(std::string_view text);

// For table.html. Every key is set, since Mustache would take a missing one from further out.
Fields heading_fields(const Column& column);
Fields cell_fields(const Datum& datum, const Column& column);
Fields table_fields(std::string_view title, const Views& headings, const Views& rows);
View row_view(std::vector<Fields> cells, const View& children = false);

// A table's names come first, so that a narrow screen has them in view. `links` has a URL or
// nothing for each row's name.
View view_of(const Table& table, const std::vector<std::string>& links = {});

// The template `body`.html inside the common page.
std::string render_page(std::string_view body, std::string_view title, Fields fields);

}  // namespace leakloop::reports
