#include "analyzers/hprof/catalog.h"

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "support/parallel.h"
#include "support/progress.h"
#include "support/text.h"

namespace leakloop::hprof {
namespace {

constexpr std::string_view kSignature = "JAVA PROFILE ";
constexpr size_t kChunkBytes = 16384;
constexpr size_t kLookAheadBytes = 1024;

enum class TopTag : uint8_t {
  kString = 0x01,
  kLoadClass = 0x02,
  kFrame = 0x04,
  kStackTrace = 0x05,
  kHeapDump = 0x0C,
  kLastProfilerRecord = 0x0E,
  kHeapSegment = 0x1C,
  kHeapEnd = 0x2C,
};

bool starts_with_object(Cursor cursor) {
  const auto tag = cursor.done() ? Tag::kRootUnknown : static_cast<Tag>(cursor.u8());
  return tag >= Tag::kClass && tag <= Tag::kPrimitiveArray;
}

// The top-level records of one kind, to be read later. They mostly follow each other, so that
// remembering them takes next to no memory.
class Postponed {
 public:
  // `record` stands at the tag, and `end` is the offset after the record.
  void add(const Cursor& record, size_t end) {
    if (runs_.empty() || runs_.back().end != record.offset()) runs_.push_back({record});
    runs_.back().end = end;
    ++count_;
  }

  size_t count() const { return count_; }

  template <class Read>
  void for_each_body(Read read) const {
    for (auto [cursor, end] : runs_) {
      while (cursor.offset() < end) {
        cursor.prefetch(kLookAheadBytes);
        cursor.skip(5);  // The tag and the time.
        read(cursor.take(cursor.u32()));
      }
    }
  }

 private:
  struct Run {
    Cursor first;
    size_t end = 0;
  };

  std::vector<Run> runs_;
  size_t count_ = 0;
};

// Reads the records of the top level, and lists the heap segments of the last dump.
class TopLevelReader {
 public:
  explicit TopLevelReader(Catalog& catalog) : catalog_(catalog) {}

  void read(std::string_view file) {
    constexpr size_t kIdSizeOffset = 19;
    Cursor header(file, 8);
    header.skip(kIdSizeOffset);
    catalog_.id_size = header.u32();
    if (catalog_.id_size != 4 && catalog_.id_size != 8) {
      throw Damage(kIdSizeOffset, fmt::format("ids of {} bytes", catalog_.id_size));
    }
    Cursor cursor(file, catalog_.id_size);
    while (!cursor.done()) {
      if (file.substr(cursor.offset()).starts_with(kSignature)) {
        read_header(cursor);
      } else {
        read_record(cursor);
      }
    }
    if (segments_.empty()) throw Damage(file.size(), "the file ends before any heap data");
    if (in_dump_) throw Damage(file.size(), "the file is truncated: its end record is missing");
  }

  const std::vector<Cursor>& segments() const { return segments_; }

  // These come after reading, so that each table is made once, at its full size.
  void index_strings() {
    catalog_.strings = Strings(strings_.count(), catalog_.id_size);
    strings_.for_each_body([&](const Cursor& body) { catalog_.strings.add(body); });
  }

  void index_classes() {
    catalog_.class_names.reserve(loaded_classes_.count());
    catalog_.classes_by_serial.reserve(loaded_classes_.count());
    loaded_classes_.for_each_body([&](Cursor body) {
      const uint32_t serial = body.u32();
      const Address address = body.id();
      body.skip(4);
      catalog_.class_names[address] = body.id();
      catalog_.classes_by_serial[serial] = address;
    });
  }

 private:
  void read_header(Cursor& cursor) {
    cursor.skip(kSignature.size());
    catalog_.version = cursor.bytes(5);
    cursor.skip(1);
    if (cursor.u32() != catalog_.id_size) throw Damage(cursor.offset(), "the id size changes");
    catalog_.written_at_ms = cursor.u64();
  }

  void read_record(Cursor& cursor) {
    const Cursor record = cursor;
    cursor.prefetch(kLookAheadBytes);
    const size_t start = cursor.offset();
    constexpr size_t kHeaderBytes = 9;
    if (cursor.left() < kHeaderBytes) throw Damage(start, "the file is truncated");
    const auto tag = static_cast<TopTag>(cursor.u8());
    const bool is_heap = tag == TopTag::kHeapDump || tag == TopTag::kHeapSegment;
    if (tag < TopTag::kString ||
        (tag > TopTag::kLastProfilerRecord && !is_heap && tag != TopTag::kHeapEnd)) {
      throw Damage(start, fmt::format("unknown record 0x{:02x}", static_cast<unsigned>(tag)));
    }
    cursor.skip(4);  // Microseconds since the header's time.
    const size_t length = cursor.u32();
    const size_t left = cursor.left();
    // JDK 8 fills in a segment's length only once it has written the segment.
    if (is_heap && length == 0 && starts_with_object(cursor)) {
      add_segment(tag, cursor.take(left));
      throw Damage(start, "the file is truncated: the JVM did not finish this heap record");
    }
    const Cursor body = cursor.take(std::min(length, left));
    if (is_heap) add_segment(tag, body);
    if (length > left) {
      throw Damage(start, fmt::format("the file is truncated: a record of {} bytes has only {}",
                                      length, left));
    }
    read_body(tag, record, body);
  }

  void add_segment(TopTag tag, const Cursor& body) {
    if (!in_dump_) {
      segments_.clear();
      ++catalog_.dumps_in_file;
    }
    in_dump_ = tag == TopTag::kHeapSegment;
    segments_.push_back(body);
  }

  // A record that is postponed must be proven long enough now.
  void read_body(TopTag tag, const Cursor& record, Cursor body) {
    const size_t end = body.offset() + body.left();
    if (tag == TopTag::kString) {
      body.skip(body.id_size());
      strings_.add(record, end);
    } else if (tag == TopTag::kLoadClass) {
      body.skip(8 + 2 * body.id_size());
      loaded_classes_.add(record, end);
    } else if (tag == TopTag::kFrame) {
      Frame& frame = catalog_.frames[body.id()];
      frame.method_name = body.id();
      body.skip(body.id_size());  // The signature.
      frame.source_file = body.id();
      frame.class_serial = body.u32();
      frame.line = static_cast<int32_t>(body.u32());
    } else if (tag == TopTag::kStackTrace) {
      Cursor& frames = catalog_.stack_traces[body.u32()];
      body.skip(4);  // The thread.
      frames = body.take(body.u32() * body.id_size());
    } else if (tag == TopTag::kHeapEnd) {
      in_dump_ = false;
    }
  }

  Catalog& catalog_;
  std::vector<Cursor> segments_;
  Postponed strings_;
  Postponed loaded_classes_;
  bool in_dump_ = false;
};

struct SegmentSummary {
  std::vector<ClassRecord> classes;
  std::vector<RootRecord> roots;
  std::vector<Cursor> chunks;
  std::vector<Address> regions;
  std::array<int64_t, 3> objects{};  // Instances, object arrays, primitive arrays.
  Address address_bits = 0;
  std::string damage;
};

void sort_unique(std::vector<Address>& values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

SegmentSummary summarize(Cursor cursor, bool partial) {
  SegmentSummary summary;
  Address last_region = ~Address{0};
  const auto note_address = [&](Address address) {
    summary.address_bits |= address;
    if (address >> kRegionBits == last_region) return;
    last_region = address >> kRegionBits;
    summary.regions.push_back(last_region);
  };
  const auto on_object = [&](const ObjectRecord& object) {
    ++summary.objects[static_cast<size_t>(object.tag) - static_cast<size_t>(Tag::kInstance)];
    note_address(object.address);
  };
  const auto on_class = [&](const ClassRecord& record) {
    summary.classes.push_back(record);
    note_address(record.address);
  };
  const auto on_root = [&](const RootRecord& root) { summary.roots.push_back(root); };

  while (!cursor.done() && summary.damage.empty()) {
    Cursor chunk = cursor;
    size_t whole = cursor.offset();
    try {
      for (; !cursor.done() && whole - chunk.offset() < kChunkBytes; whole = cursor.offset()) {
        read_record(cursor, on_object, on_class, on_root);
      }
    } catch (const Damage& damage) {
      if (!partial) throw;
      summary.damage = damage.what();
    }
    summary.chunks.push_back(chunk.take(whole - chunk.offset()));
  }
  sort_unique(summary.regions);
  summary.regions.shrink_to_fit();
  return summary;
}

template <class All, class More>
void append(All& all, const More& more) {
  all.insert(all.end(), more.begin(), more.end());
}

void add_summary(Catalog& catalog, SegmentSummary summary) {
  append(catalog.roots, summary.roots);
  append(catalog.chunks, summary.chunks);
  append(catalog.regions, summary.regions);
  catalog.address_bits |= summary.address_bits;
  catalog.counts.classes += std::ssize(summary.classes);
  catalog.counts.instances += summary.objects[0];
  catalog.counts.object_arrays += summary.objects[1];
  catalog.counts.primitive_arrays += summary.objects[2];
  catalog.counts.roots += std::ssize(summary.roots);
  if (catalog.damage.empty()) catalog.damage = summary.damage;
  catalog.classes.push_back(std::move(summary.classes));
}

bool looks_like_text(std::string_view start) {
  return std::ranges::none_of(start, [](unsigned char c) { return c < '\t'; });
}

}  // namespace

std::string_view Catalog::name(Address id) const { return strings.find(id).value_or("?"); }

void check_format(std::string_view start) {
  start = start.substr(0, 512);
  if (start.starts_with("JAVA PROFILE 1.0.1") || start.starts_with("JAVA PROFILE 1.0.2")) {
    if (!contains(start.substr(0, 20), ",")) return;
    throw InputError("is a text report of the hprof agent, not a heap dump; use format=b");
  }
  if (start.empty()) throw InputError("is empty, not a heap dump");
  if (start.starts_with("JAVA PROFILE 1.0.3")) {
    throw InputError("is an Android heap dump (HPROF 1.0.3); leakloop reads HotSpot's dumps");
  }
  if (contains(start.substr(0, 32), "portable heap dump")) {
    throw InputError("is an OpenJ9 portable heap dump (PHD); leakloop reads HotSpot's HPROF");
  }
  if (start.starts_with("PK\x03\x04")) {
    throw InputError(
        "is a zip archive. If it holds a dump, unpack that first. If it is a jar, `leakloop "
        "reload` says whether it can be unloaded");
  }
  if (std::string_view("JAVA PROFILE 1.0.").starts_with(start)) {
    throw Damage(start.size(), "the file is truncated inside its header");
  }
  if (looks_like_text(start)) throw InputError("is a text file, not an HPROF heap dump");
  throw InputError("is not an HPROF heap dump: it does not start with \"JAVA PROFILE 1.0.2\"");
}

Catalog read_catalog(std::string_view file, bool partial) {
  check_format(file);
  Catalog catalog;
  TopLevelReader reader(catalog);
  try {
    reader.read(file);
  } catch (const Damage& damage) {
    if (!partial || reader.segments().empty()) throw;
    catalog.damage = damage.what();
  }

  const std::vector<Cursor>& segments = reader.segments();
  std::vector<SegmentSummary> summaries(segments.size());
  parallel_for(2 + segments.size(), [&](size_t task) {
    if (task == 0) return reader.index_strings();
    if (task == 1) return reader.index_classes();
    summaries[task - 2] = summarize(segments[task - 2], partial);
    report_progress("reading", task - 1, segments.size());
  });
  for (SegmentSummary& summary : summaries) add_summary(catalog, std::move(summary));
  sort_unique(catalog.regions);
  return catalog;
}

}  // namespace leakloop::hprof
