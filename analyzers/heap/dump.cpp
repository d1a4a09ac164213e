#include "analyzers/heap/dump.h"

#include <utility>

#include "analyzers/hprof/gzip.h"
#include "support/error.h"

namespace leakloop::heap {
namespace {

[[noreturn]] void reject_file(const std::string& name, std::string_view damage, bool partial) {
  throw InputError("{}: the dump is damaged {}{}", name, damage,
                   partial ? "" : ". Use --partial to analyze what is whole");
}

}  // namespace

Dump::Dump(std::string name, std::string_view bytes, bool partial)
    : name_(std::move(name)),
      catalog_(hprof::read_catalog(bytes, partial)),
      classes_(catalog_, partial) {}

std::unique_ptr<Dump> Dump::open(const fs::path& path, bool partial) {
  hprof::Inflated file{.content = map_for_reading(open_input(path))};
  try {
    if (hprof::is_gzip(file.content.bytes())) {
      file = hprof::inflate(file.content.bytes(), hprof::check_format);
    }
    if (file.damage.empty() || (partial && file.content.size() > 0)) {
      auto dump = std::make_unique<Dump>(path.string(), file.content.bytes(), partial);
      dump->mapping_ = std::move(file.content);
      if (!file.damage.empty()) dump->catalog_.damage = file.damage;
      return dump;
    }
  } catch (const hprof::Damage& damage) {
    file.damage = damage.what();
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
  if (fs::exists(path.string() + ".p0")) {
    throw InputError(
        "{0}: the JVM did not finish this dump, and its heap is still in {0}.p0 and so on. Append "
        "those to a copy of it, and read that with --partial",
        path.string());
  }
  reject_file(path.string(), file.damage, partial);
}

void Dump::reject(const hprof::Damage& damage) const { reject_file(name_, damage.what(), true); }

}  // namespace leakloop::heap
