#pragma once

#include <string>
#include <string_view>

namespace leakloop::leaks {

// Strips the numbers that the JVM and code generators give to lambdas, proxies and the like.
std::string without_generated_numbers(std::string_view name);

// Replaces every number and hash with '#': "plugin-17.jar" and "plugin-18.jar" become equal.
std::string without_numbers(std::string_view name);

// Also true for arrays of primitives, and for the JVM's own "<constMethodKlass>".
bool has_jdk_name(std::string_view class_name);

// Empty for a class of the unnamed package.
std::string_view package_of(std::string_view class_name);

// Users commit these, so what goes in and how it is hashed must never change under "v1".
std::string fingerprint(std::string_view cause, std::string_view suspect,
                        std::string_view loader_type);

}  // namespace leakloop::leaks
