#include <fcntl.h>
#include <unistd.h>

#include <sstream>

#include <fmt/format.h>

#include "analyzers/heap/objects.h"
#include "analyzers/loaders/examine.h"
#include "analyzers/views/views.h"
#include "support/text.h"
#include "tests/support/heap_builder.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

using heap::Dump;

HeapBuilder leaking_heap(size_t id_size = 8, Id first_id = 0x1000, Id step = 16) {
  HeapBuilder heap(id_size, first_id, step);
  heap.chain({"com.acme.Host.listeners"},
             heap.list({heap.plugin().instance, heap.plugin().instance}));
  return heap;
}

int leaked_loaders(const fs::path& file, bool partial = false) {
  const Analysis analysis = loaders::analyze(heap::Graph(*Dump::open(file, partial)), {});
  return analysis.leaks.empty() ? 0 : analysis.leaks.front().loaders;
}

class Hprof : public testing::Test {
 protected:
  int leaked_in(std::string_view bytes) { return leaked_loaders(box_.write("x.hprof", bytes)); }
  std::string error_in(std::string_view bytes) {
    return error_of([&] { leaked_in(bytes); });
  }
  std::string gzip(std::string_view bytes) {
    box_.write("plain", bytes);
    return box_.shell("gzip -1 -c plain").out;
  }

  Sandbox box_;
};

TEST_F(Hprof, ReadsEveryFormOfTheSameHeap) {
  EXPECT_EQ(leaked_in(leaking_heap().write()), 2);
  EXPECT_EQ(leaked_in(leaking_heap().write(0)), 2);
  EXPECT_EQ(leaked_in(leaking_heap().write(1)), 2);
  EXPECT_EQ(leaked_in(leaking_heap(4).write()), 2);
  EXPECT_EQ(leaked_in(leaking_heap(4, 0x50000001, 1).write()), 2);
  EXPECT_EQ(leaked_in(leaking_heap(8, 0x7F0000000000, Id{1} << 36).write()), 2);
}

TEST_F(Hprof, KnowsGzipByItsContent) {
  HeapBuilder heap = leaking_heap();
  heap.bytes(5'000'000);  // More than one buffer.
  const std::string plain = heap.write();
  EXPECT_EQ(leaked_in(gzip(plain)), 2);
  std::string members;
  for (size_t offset = 0; offset < plain.size(); offset += offset < 3000 ? 100 : 1'000'000) {
    members += gzip(plain.substr(offset, offset < 3000 ? 100 : 1'000'000));
  }
  EXPECT_EQ(leaked_in(members), 2);
  EXPECT_CONTAINS(error_in(members.substr(0, members.size() - 5)), "gzip data is cut short");
  EXPECT_CONTAINS(error_in(gzip("some text")), "is a text file");
}

TEST_F(Hprof, ReadsTheLastOfTwoDumps) {
  const std::string file = HeapBuilder().write() + leaking_heap().write();
  const Analysis analysis = loaders::analyze(LoadedHeap(file).graph, {});
  EXPECT_EQ(analysis.leaks.size(), 1U);
  EXPECT_EQ(analysis.notes.back().kind, NoteKind::kSeveralDumps);
}

TEST_F(Hprof, TreatsIdsThatPointNowhereAsNull) {
  HeapBuilder heap = leaking_heap();
  heap.chain({"com.acme.Host.lost"}, heap.array({0x1008, 0x1001, 0xDEAD0000, ~Id{0}}));
  heap.root(hprof::Tag::kRootJniGlobal, 0xBEEF0000);
  EXPECT_EQ(leaked_in(heap.write()), 2);
}

TEST_F(Hprof, ReadsAnArrayOfOverTwoGibibytes) {
  const HeapBuilder heap = leaking_heap();
  constexpr uint64_t kLongs = 400'000'000;
  std::string head = heap.write();
  head.resize(head.size() - 9);  // The end record.
  const std::string array = heap.number(0x23, 1) + heap.id(0x900000) + heap.number(0, 4) +
                            heap.number(kLongs, 4) + heap.number(11, 1);
  head +=
      heap.number(0x1C, 1) + heap.number(0, 4) + heap.number(array.size() + 8 * kLongs, 4) + array;
  const fs::path file = box_.write("big.hprof", head);
  fs::resize_file(file, head.size() + 8 * kLongs);  // Sparse, so it takes no room.
  write_all(try_open(file, O_WRONLY | O_APPEND), heap.record(0x2C, ""), file);

  const std::unique_ptr<Dump> dump = Dump::open(file);
  const heap::Graph graph(*dump);
  EXPECT_EQ(graph.shallow_size(graph.find(0x900000)), 8 * kLongs + 16);
  EXPECT_EQ(leaked_loaders(file), 2);
}

TEST_F(Hprof, SaysWhatAFileIsInstead) {
  using namespace std::string_literals;
  EXPECT_CONTAINS(error_in(""), "x.hprof: is empty");
  EXPECT_CONTAINS(error_in("hello\n"), "is a text file");
  EXPECT_CONTAINS(error_in("\0\x12portable heap dump\0\0\0\x06"s), "OpenJ9");
  EXPECT_CONTAINS(error_in("JAVA PROFILE 1.0.3\0\0\0\0\x04"s), "Android");
  EXPECT_CONTAINS(error_in("JAVA PROFILE 1.0.1, created Mon"), "text report of the hprof agent");
  EXPECT_CONTAINS(error_in("\x7F"
                           "ELF\x02\x01"),
                  "not an HPROF heap dump");
  EXPECT_CONTAINS(error_of([&] { Dump::open(box_ / "."); }), "is a folder");
  EXPECT_CONTAINS(error_of([&] { Dump::open(box_ / "none"); }), "No such file");
}

TEST_F(Hprof, RejectsEveryTruncationWithItsOffset) {
  const std::string whole = leaking_heap().write(10);
  for (size_t size = 1; size < whole.size(); ++size) {
    const std::string error = error_of([&] { LoadedHeap(whole.substr(0, size)); });
    ASSERT_TRUE(contains(error, "at offset ")) << size << ": " << error;
  }
}

TEST_F(Hprof, AnalyzesWhatIsWholeOfATruncatedDump) {
  HeapBuilder heap = leaking_heap();
  heap.bytes(1000);
  const std::string whole = heap.write();
  const std::string cut = whole.substr(0, whole.size() - 500);
  EXPECT_CONTAINS(error_in(cut), "--partial");
  const Analysis analysis = loaders::analyze(LoadedHeap(cut, true).graph, {});
  EXPECT_TRUE(analysis.partial);
  EXPECT_EQ(analysis.leaks.at(0).loaders, 2);
  EXPECT_EQ(analysis.notes.back().kind, NoteKind::kPartial);
}

TEST_F(Hprof, ReadsWhatAJvmLeftWhenItWasKilledWhileDumping) {
  const HeapBuilder heap = leaking_heap();
  std::string jdk8 = heap.write(1'000'000);
  jdk8.resize(jdk8.size() - 9);  // The end record.
  const size_t segment = jdk8.find(std::string("\x1C\0\0\0\0", 5));
  jdk8.replace(segment + 5, 4, heap.number(0, 4));  // Its length is still zero.
  EXPECT_CONTAINS(error_in(jdk8), "did not finish this heap record");
  EXPECT_EQ(leaked_loaders(box_ / "x.hprof", true), 2);

  box_.write("x.hprof.p0", "");
  EXPECT_CONTAINS(error_in(jdk8.substr(0, segment)), "its heap is still in");
}

TEST_F(Hprof, SurvivesAnyOneCorruptByte) {
  const std::string whole = leaking_heap().write();
  int rejected = 0;
  for (size_t offset = 0; offset < whole.size(); ++offset) {
    std::string corrupt = whole;
    corrupt[offset] = static_cast<char>(~corrupt[offset]);
    const std::string error = error_of([&] { loaders::analyze(LoadedHeap(corrupt).graph, {}); });
    rejected += error.empty() ? 0 : 1;
    ASSERT_TRUE(error.empty() || offset < 19 || contains(error, "at offset ")) << offset << error;
  }
  EXPECT_GT(rejected, 500);
}

TEST_F(Hprof, RejectsACycleOfSuperclasses) {
  HeapBuilder heap;
  const Id first = heap.type("A");
  heap.set_superclass(first, heap.type("B", "A"));
  EXPECT_CONTAINS(error_in(heap.write()), "form a cycle");
}

TEST_F(Hprof, RejectsTwoObjectsWithOneId) {
  HeapBuilder heap;
  heap.bytes(1);
  std::string file = heap.write(1);
  const size_t segment = 9 + 19;
  file.insert(file.size() - 9, file.substr(file.size() - 9 - segment, segment));
  EXPECT_CONTAINS(error_in(file), "same id");
}

TEST_F(Hprof, FoldsAChainOfTenMillionLinks) {
  constexpr Id kLinks = 10'000'000;
  constexpr Id kFirst = 0x100000;
  HeapBuilder heap(4);
  const Id link = heap.type("com.acme.Link");
  const Id last = heap.object(link, {{"next", heap.plugin().instance}});
  heap.chain({"com.acme.Host.head"}, kFirst);
  const std::string head = heap.number(0x21, 1);
  const std::string middle = heap.number(0, 4) + heap.id(link) + heap.number(4, 4);
  std::string links;
  for (Id index = 0; index < kLinks; ++index) {
    links.append(head).append(heap.id(kFirst + 16 * index)).append(middle);
    links.append(heap.id(index + 1 < kLinks ? kFirst + 16 * (index + 1) : last));
  }
  std::string file = heap.write();
  file.insert(file.size() - 9, heap.record(0x1C, links));

  const LoadedHeap loaded(std::move(file));
  const Pin pin = loaders::analyze(loaded.graph, {}).leaks.at(0).pins.at(0);
  ASSERT_EQ(pin.path.size(), 4U);
  EXPECT_EQ(pin.path[1].repeats, kLinks + 1);
  const heap::DominatorTree tree(loaded.graph, heap::Roots(loaded.graph).nodes());
  EXPECT_GT(tree.retained_by(loaded.graph.find(kFirst)), 16 * kLinks);
}

TEST(ClassNames, AreAsInJavaSource) {
  EXPECT_EQ(heap::source_name("java/util/Map$Entry"), "java.util.Map$Entry");
  EXPECT_EQ(heap::source_name("[[Ljava/lang/String;"), "java.lang.String[][]");
  EXPECT_EQ(heap::source_name("[J"), "long[]");
  EXPECT_EQ(heap::source_name("I"), "I");
}

TEST(PublicDumps, HaveTheirRecordCounts) {
  const fs::path folder = source_dir() / "../shared/dumps";
  if (!fs::exists(folder)) GTEST_SKIP() << "the public dumps are not beside this checkout";
  std::istringstream rows(read_input(folder / "counts.tsv", 4096));
  rows.ignore(1000, '\n');
  int dumps = 0;
  RecordCounts expected;
  for (std::string name; rows >> name >> expected.classes >> expected.instances >>
                         expected.object_arrays >> expected.primitive_arrays >> expected.roots;
       ++dumps) {
    const std::unique_ptr<Dump> dump = Dump::open(folder / name);
    EXPECT_EQ(dump->catalog().counts, expected) << name;
    EXPECT_EQ(leaked_loaders(folder / name), 0) << name;
    const Table histogram =
        views::shallow_histogram(*dump, views::Grouping::kClass, SIZE_MAX).at(0);
    for (const auto& row : histogram.rows)
      EXPECT_LACKS(std::get<std::string>(row.back()), "?") << name;
  }
  EXPECT_EQ(dumps, 4);
}

}  // namespace
}  // namespace leakloop::test
