#include "tests/support/sandbox.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "harness/jvm/discovery.h"
#include "harness/os/waiting.h"
#include "harness/target/locator.h"
#include "support/text.h"

namespace leakloop::test {

testing::AssertionResult is_part_of(const char* part_source, const char* text_source,
                                    const std::string& part, const std::string& text) {
  if (part.empty()) return testing::AssertionFailure() << part_source << " is empty";
  return testing::IsSubstring(part_source, text_source, part, text);
}

bool tools_are_required() { return std::getenv("LEAKLOOP_REQUIRE_TOOLS") != nullptr; }
fs::path source_dir() { return SOURCE_DIR; }
fs::path binary_dir() { return BINARY_DIR; }

fs::path tools_dir() {
  const std::string chosen = variable_of({}, "LEAKLOOP_TOOLS");
  return chosen.empty() ? variable_of({}, "HOME") + "/.cache/leakloop" : chosen;
}

std::string identifier(std::string_view text) {
  std::string name(text);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

Sandbox::Sandbox() {
  std::string name = fs::temp_directory_path() / "leakloop-test-XXXXXX";
  path_ = fs::canonical(mkdtemp(name.data()));
  marker_ = "SANDBOX_" + name.substr(name.size() - 6);
}

Sandbox::~Sandbox() {
  end_processes(
      [&](const ProcessStatus& each) { return has_variable(each.identity.pid, marker_); });
  std::error_code ignored;
  if (std::getenv("LEAKLOOP_KEEP_SANDBOX") == nullptr) fs::remove_all(path_, ignored);
}

fs::path Sandbox::write(const fs::path& name, std::string_view content) const {
  fs::create_directories((path_ / name).parent_path());
  replace_file(path_ / name, content);
  return path_ / name;
}

std::string Sandbox::read(const fs::path& name) const {
  return try_read(path_ / name).value_or("");
}

Child Sandbox::start(const std::string& command, const std::string& log) const {
  fs::remove(path_ / log);
  const std::string path = fmt::format("{}:{}/maven/bin:{}", binary_dir().string(),
                                       tools_dir().string(), variable_of({}, "PATH"));
  return Child({command, path_, {{marker_, "1"}, {"PATH", path}, {"no_proxy", "*"}}, path_ / log});
}

int Sandbox::await_exit(Child& child) {
  wait_until([&] { return child.poll().has_value(); }, 5400);
  const Exit exit = child.poll().value_or(Exit{-1});
  return exit.signal == 0 ? exit.code : -exit.signal;
}

Finished Sandbox::shell(const std::string& command) const {
  Child child = start(fmt::format("exec 2>.stderr\n{}", command), ".stdout");
  const int code = await_exit(child);
  return {code, read(".stdout"), read(".stderr")};
}

void Sandbox::await_text(const fs::path& name, std::string_view text) const {
  ASSERT_TRUE(wait_until([&] { return contains(read(name), text); }, 60))
      << "no \"" << text << "\" in " << name << ":\n"
      << read(name);
}

std::vector<int> Sandbox::jvms() const {
  std::vector<int> pids = all_pids();
  std::erase_if(pids, [&](int pid) { return !has_variable(pid, marker_) || !find_jvm(pid); });
  return pids;
}

}  // namespace leakloop::test
