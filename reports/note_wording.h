#pragma once

#include <string>

#include "analyzers/model/note.h"

namespace leakloop::reports {

std::string text_of(const Note& note);

}  // namespace leakloop::reports
