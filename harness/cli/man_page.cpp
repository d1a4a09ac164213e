#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/cli/reference.h"
#include "support/text.h"

namespace leakloop::cli {
namespace {

std::string roff(std::string text) {
  boost::replace_all(text, "\\", "\\e");
  boost::replace_all(text, "-", "\\-");
  return "\\&" + text;
}

std::string footer_of(const CommandReference& command) {
  std::string text = ".PP\n";
  for (const std::string_view line : lines_of(command.footer)) {
    text += roff(std::string(trimmed(line))) + "\n.br\n";
  }
  return text.erase(text.rfind(".br"));
}

std::string section_of(const CommandReference& command) {
  std::string usage = "leakloop " + command.name;
  std::string options;
  for (const OptionReference& option : command.options) {
    if (option.name == "--help") continue;
    if (option.is_positional())
      usage += option.is_required ? " " + option.name : " [" + option.name + "]";
    std::string value = option.is_positional() ? "" : option.value;
    if (!option.choices.empty()) value = fmt::to_string(fmt::join(option.choices, "|"));
    options += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option.name), roff(value),
                           roff(option.help));
  }
  return fmt::format(".SS {}\n{}.\n{}{}", usage, roff(command.job), options, footer_of(command));
}

}  // namespace

std::string man_page(const Reference& reference) {
  std::string page = fmt::format(
      ".TH LEAKLOOP 1 \"\" \"leakloop {}\"\n"
      ".SH NAME\nleakloop \\- find class loader leaks in a JVM\n"
      ".SH SYNOPSIS\n\\fBleakloop\\fR \\fICOMMAND\\fR [\\fIARGUMENT\\fR]...\n"
      ".SH DESCRIPTION\n{}\n{}.SH COMMANDS\n",
      reference.version, roff(reference.program.job), footer_of(reference.program));
  for (const CommandReference& command : reference.commands) page += section_of(command);
  return page +
         ".SH FILES\nBelow the prefix of the installation, such as /usr:\n"
         ".TP\n.I share/doc/leakloop\nThe manual, with every key of a scenario\n"
         ".TP\n.I share/leakloop\nReady scenarios, and the JSON schemas\n";
}

}  // namespace leakloop::cli
