#pragma once

// What grows with each test in any suite, and is no leak of the project's.

#include <string_view>

namespace leakloop::suite {

// Whether the class, field or method is of a test framework, a build tool or a coverage agent.
// TestNG, for one, keeps every test instance until the end.
bool is_of_test_framework(std::string_view name);

// Whether the field is part of the JVM's account of the classes and jars that it has loaded.
bool is_of_class_loading(std::string_view field);

}  // namespace leakloop::suite
