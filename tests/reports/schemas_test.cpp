// The JSON Schemas and the manual, against the code.

#include <set>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analyzers/pins/mechanisms.h"
#include "harness/scenario/keys.h"
#include "harness/scenario/scenario.h"
#include "reports/reports.h"
#include "support/regex.h"
#include "support/text.h"
#include "tests/support/sample_run.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

std::string project_file(const std::string& name) {
  return read_input(source_dir() / name, 1 << 20);
}

class Schemas : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(box_.shell("/usr/bin/python3 -c 'import jsonschema, yaml'").code == 0,
                 "python3-jsonschema");
  }

  // JSON is YAML too. Empty if the file is valid.
  std::string complaint(const std::string& schema, const fs::path& file) const {
    const std::string program =
        "import json, jsonschema, sys, yaml; "
        "jsonschema.validate(yaml.safe_load(open(sys.argv[2])), json.load(open(sys.argv[1])))";
    return box_
        .shell(fmt::format("/usr/bin/python3 -c {} {} {}", shell_quoted(program),
                           shell_quoted((source_dir() / "schemas" / schema).string()),
                           shell_quoted(file.string())))
        .err;
  }

  Sandbox box_;
};

TEST_F(Schemas, DescribeEveryKeyOfAResult) {
  const auto check = [&](const std::string& text) {
    return complaint("result.schema.json", box_.write("r.json", text));
  };
  EXPECT_EQ(check(reports::json(sample_run())), "");
  EXPECT_EQ(check(reports::json(Batch{"b", {{"a", sample_run()}, {"b", {}}}})), "");
  nlohmann::json extended = nlohmann::json::parse(reports::json(sample_run()));
  extended["leaks"][0]["pins"][0]["surprise"] = 1;
  EXPECT_CONTAINS(check(extended.dump()), "surprise");
}

TEST_F(Schemas, AgreeWithTheReaderOnEveryReadyScenario) {
  int count = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(source_dir() / "scenarios")) {
    if (file.extension() != ".yaml") continue;
    ++count;
    EXPECT_EQ(complaint("scenario.schema.json", file), "") << file;
    EXPECT_NO_THROW(load_scenario(file, {})) << file;
  }
  EXPECT_GE(count, 9);
  const fs::path repeated = box_.write("repeat.yaml", "target: {repeat: {driver: Use, calls: 5}}");
  EXPECT_EQ(complaint("scenario.schema.json", repeated), "");
  EXPECT_EQ(load_scenario(repeated, {}).targets.front().library.calls, 5);
  for (const char* bad :
       {"target: {pid: 1, match: x}\nloop: {run: x}", "target: {pid: 1}",
        "target: {pid: 1}\nloop: {run: x, warmup: -1}", "target: {repeat: {jars: a.jar}}",
        "target: {repeat: {driver: Use, calls: 0}}"}) {
    EXPECT_NE(complaint("scenario.schema.json", box_.write("bad.yaml", bad)), "");
    EXPECT_ANY_THROW(load_scenario(box_ / "bad.yaml", {}));
  }
}

TEST(ScenarioKeys, AreThoseOfTheSchemaAndTheManual) {
  const nlohmann::json schema = nlohmann::json::parse(project_file("schemas/scenario.schema.json"));
  const std::string manual = project_file("docs/scenario.md");
  const std::map<std::string_view, std::string> shared{{"target", "/$defs/target"},
                                                       {"target.ready", "/$defs/condition"},
                                                       {"target.reload", "/$defs/library"},
                                                       {"target.repeat", "/$defs/repetition"},
                                                       {"loop.before", "/$defs/action/anyOf/1"}};
  for (const auto& [section, keys] : scenario_keys()) {
    std::string pointer = section.empty() ? "" : "/properties/";
    for (const char c : section) pointer += c == '.' ? "/properties/" : std::string(1, c);
    if (shared.contains(section)) pointer = shared.at(section);
    std::set<std::string> described;
    for (const auto& item :
         schema.at(nlohmann::json::json_pointer(pointer + "/properties")).items()) {
      described.insert(item.key());
    }
    EXPECT_EQ(described, std::set<std::string>(keys.begin(), keys.end())) << section;
    for (const std::string_view key : keys)
      EXPECT_TRUE(contains(manual, fmt::format("{}`", key))) << key;
  }
}

// "## Three examples" is linked to as "#three-examples".
std::set<std::string> anchors_in(const fs::path& page) {
  const std::string text = try_read(page).value_or("");
  std::set<std::string> anchors;
  for (const std::string_view line : lines_of(text)) {
    std::string title;
    if (!full_match(line, "#+ (.*)", &title)) continue;
    RE2::GlobalReplace(&title, R"([^\w -])", "");
    std::ranges::replace(title, ' ', '-');
    anchors.insert(boost::algorithm::to_lower_copy(title));
  }
  return anchors;
}

TEST(Manual, HasNoBrokenLink) {
  std::vector pages{source_dir() / "README.md", source_dir() / "CHANGELOG.md",
                    source_dir() / "scenarios/README.md"};
  std::ranges::copy_if(fs::directory_iterator(source_dir() / "docs"), std::back_inserter(pages),
                       [](const fs::path& file) { return file.extension() == ".md"; });
  const RE2 link(R"(\]\(([^):#]*)#?([^):]*)\))");
  int links = 0;
  for (const fs::path& page : pages) {
    const std::string text = try_read(page).value_or("");
    re2::StringPiece rest = as_piece(text);
    for (std::string file, anchor; RE2::FindAndConsume(&rest, link, &file, &anchor); ++links) {
      const fs::path target = file.empty() ? page : page.parent_path() / file;
      EXPECT_TRUE(fs::exists(target) && (anchor.empty() || anchors_in(target).contains(anchor)))
          << page << " links to " << file << "#" << anchor;
    }
  }
  EXPECT_GT(links, 100);
}

TEST(Manual, ListsEveryCause) {
  const std::string manual = project_file("docs/causes.md");
  for (const pins::Mechanism& mechanism : pins::mechanisms()) {
    const std::string_view name = name_of(mechanism.cause);
    EXPECT_TRUE(contains(manual, fmt::format("| `{}` |", name))) << name;
  }
}

}  // namespace
}  // namespace leakloop::test
