#include "harness/reload/host_command.h"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "harness/reload/class_path_options.h"
#include "harness/reload/embedded.h"
#include "harness/reload/jars.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::reload {
namespace {

using Paths = std::vector<fs::path>;

Paths operator+(Paths first, const Paths& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Driver {
  std::string class_name;  // Empty if there is no driver.
  Paths classes;           // The folder that it was compiled into, if it was.
};

// The file need not lie in the folder of its package, so the compiler's output tells the name.
std::string name_of_class(const fs::path& source, const fs::path& classes) {
  for (fs::path file : fs::recursive_directory_iterator(classes)) {
    if (file.filename() != source.stem().string() + ".class") continue;
    return boost::algorithm::replace_all_copy(
        file.replace_extension().lexically_relative(classes).string(), "/", ".");
  }
  throw InputError("{}: declares no class {}", source.string(), source.stem().string());
}

// An error of javac has its place and cause, the source line, a caret, and perhaps some details.
std::string first_error_in(const std::string& output) {
  std::string error;
  std::string details;
  if (!partial_match(output, R"((?m)^(.*error: .*)\n(?:.*\n\s*\^\n)?((?: .*\n)*))", &error,
                     &details))
    return std::string(trimmed(output.substr(0, 500)));
  RE2::GlobalReplace(&details, R"(\s+)", " ");
  return error + (details.empty() ? "" : fmt::format(" ({})", trimmed(details)));
}

Driver prepare_driver(const Toolbox& tools, const std::string& written, const Paths& class_path,
                      const std::string& folder_name) {
  constexpr size_t kMostSourceBytes = size_t{16} << 20;
  if (!written.ends_with(".java")) return {written};
  const fs::path source = (tools.dir() / tools.expanded(written)).lexically_normal();
  const fs::path classes = tools.folder() / folder_name;
  // A copy is compiled, since javac refuses the byte order mark that some editors write.
  const fs::path copy = classes / source.filename();
  fs::create_directories(classes);
  replace_file(copy, read_input(source, kMostSourceBytes));
  const std::optional<std::string> errors = tools.run(
      {tools.program_of_jdk("javac", "to compile the driver"), "-g", "-nowarn", "-proc:none",
       "-encoding", "UTF-8", "-d", classes, "-sourcepath", source.parent_path(),
       class_path_for_javac(class_path + Paths{classes},
                            tools.folder() / (folder_name + ".options")),
       copy},
      folder_name + ".log");
  if (errors) {
    throw InputError(
        "the driver does not compile: {}",
        first_error_in(boost::algorithm::replace_all_copy(*errors, copy.string(), written)));
  }
  return {name_of_class(source, classes), {classes}};
}

}  // namespace

std::string prepare_host(const Toolbox& tools, const Library& library) {
  const fs::path java = tools.program_of_jdk("java", "to run the host");
  const Jars own = find_jars(tools, library.jars, "jars");
  const Jars needed = find_jars(tools, library.dependencies, "dependencies");
  const Jars shared = find_jars(tools, library.shared, "shared");

  Paths host_side = shared.named + shared.dependencies;
  const Driver shared_driver =
      prepare_driver(tools, library.shared_driver, host_side, "shared-driver");
  host_side = host_side + shared_driver.classes;
  const Paths others = own.dependencies + needed.named + needed.dependencies;
  const Driver driver =
      prepare_driver(tools, library.driver, host_side + own.named + others, "driver");

  const fs::path host_jar = tools.folder() / "host.jar";
  replace_file(host_jar, embedded::reload_files("host.jar"));
  const auto setting = [](std::string_view name, const auto& value) {
    return fmt::format("-Dleakloop.{}={}", name, value);
  };
  // The lists of jars are files, since Linux limits a command for `sh -c` to 128 KiB.
  replace_file(tools.folder() / "jars.txt", class_path_of(own.named));
  replace_file(tools.folder() / "others.txt", class_path_of(others + driver.classes));
  // Agents and ServiceLoader expect code that is loaded once to be on the JVM's own class path.
  if (library.repeats()) host_side = host_side + own.named + others + driver.classes;
  return "exec " +
         shell_command(
             {java, "-Djava.awt.headless=true", setting("folder", tools.folder().string()),
              setting("job", library.job_name()), setting("calls", library.calls),
              setting("driver", driver.class_name),
              setting("shared_driver", shared_driver.class_name),
              setting("timeout", library.timeout), "-cp",
              class_path_for_java(Paths{host_jar} + host_side, tools.folder() / "class-path.jar"),
              "leakloop.reload.Host"});
}

}  // namespace leakloop::reload
