#pragma once

#include <string>
#include <string_view>

namespace leakloop::heap {

// Strips the numbers that the JVM and code generators give to lambdas, proxies and the like.
std::string without_generated_numbers(std::string_view name);

// Replaces every number and hash with '#': "plugin-17.jar" and "plugin-18.jar" become equal.
std::string without_numbers(std::string_view name);

// The same for a class, whose name may also end in random letters.
std::string pattern_of_class(std::string_view name);

// Whether a file's name is a hash or a random number, as that of a temporary copy is.
bool is_made_up_name(std::string_view name);

// Also true for arrays of primitives, and for the JVM's own "<constMethodKlass>".
bool has_jdk_name(std::string_view class_name);

// Empty for a class of the unnamed package.
std::string_view package_of(std::string_view class_name);

// Makes a name the same for every compiler. A lambda, an anonymous class or a closure becomes the
// class that it was written in and "$", since each compiler numbers and names them in its own way.
// The same is done to the class in "Class.field", whose captured variables are then left out.
std::string portable_class_name(std::string_view name);
std::string portable_field_name(std::string_view name);

// Whether it is a collection of the JDK or of a well-known library, or a part of one.
bool is_collection_class(std::string_view name);

// Whether a class of this name is probably somebody's own list or map, or a part of one.
bool is_container_name(std::string_view class_name);

}  // namespace leakloop::heap
