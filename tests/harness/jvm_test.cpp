// The texts here are shortened replies of real JVMs.

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>

#include "harness/jvm/attach.h"
#include "harness/jvm/class_log.h"
#include "harness/jvm/replies.h"
#include "harness/jvm/unlisted_loaders.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

TEST(Replies, LoaderStatsAreSummedByTypeWithTheirHiddenClasses) {
  const std::string rows =
      "ClassLoader         Parent              CLD*               Classes   ChunkSz   BlockSz  "
      "Type\n"
      "0x00007f6180041490  0x00007f617f068770  0x00007f61f41108e0       2      4096      1000  "
      "a.Loader\n"
      "                                                                 1      3072       500   + "
      "hidden classes\n"
      "0x00007f6180041490  0x00007f617f068770  0x00007f61f4110000       4      4096      2000  "
      "a.Loader\n"
      "0x0000000000000000  0x0000000000000000  0x00007f61f40c3520     811   4456448    385128  "
      "<boot class loader>\n";
  EXPECT_FALSE(parse_loader_stats(rows));
  const auto [counts, loaders] =
      parse_loader_stats(rows + "Total = 3  818  1  1\n").value_or(LoaderTable());
  ASSERT_EQ(loaders.size(), 2U);
  EXPECT_EQ(loaders[0].address, "0x00007f61f41108e0");
  EXPECT_EQ(loaders[0].classes, 2);
  EXPECT_EQ(counts.at("a.Loader").loaders, 2);
  EXPECT_EQ(counts.at("a.Loader").classes, 7);
  EXPECT_EQ(counts.at("a.Loader").bytes, 3500);
  EXPECT_EQ(total_loaders(counts), 2);
}

TEST(Replies, MetaspaceIsReadInEachForm) {
  for (const char* text : {
           " Metaspace       used 3K, capacity 4486K, committed 5K, reserved 1056768K\n",
           "  Non-class:  4198 bytes capacity, 2048 bytes ( 77%) used, 96 bytes ( 23%) free+waste\n"
           "      Class:  3952 bytes capacity, 1024 bytes ( 77%) used, 89 bytes ( 23%) free+waste\n"
           "       Both:  4593 bytes capacity, 3072 bytes ( 77%) used, 10 bytes ( 23%) free+waste\n"
           "  Non-class space:  8388608 bytes reserved, 4096 bytes ( 53%) committed \n"
           "      Class space:  1073741824 bytes reserved,  1024 bytes ( <1%) committed \n"
           "             Both:  1082130432 bytes reserved, 5120 bytes ( <1%) committed \n",
           "Usage:\n3072 bytes used.\n\n67108864 bytes reserved, 5120 bytes (  6%) committed,  1 "
           "nodes.\n",
       }) {
    const MetaspaceUse use = parse_metaspace(text).value_or(MetaspaceUse());
    EXPECT_EQ(use.used, 3072) << text;
    EXPECT_EQ(use.committed, 5120) << text;
  }
  EXPECT_FALSE(parse_metaspace("java.lang.OutOfMemoryError: Metaspace"));
}

TEST(Replies, HeapUseIsReadForEachCollector) {
  for (const char* text : {
           " PSYoungGen total 9K, used 7168K [0x1)\n  eden space 9K, 6% used [0x1)\n"
           " ParOldGen total 9K, used 1024K [0x1)\n Metaspace used 2725K\n  class space    used "
           "281K\n",
           "garbage-first heap   total reserved 6160384K, committed 16384K, used 8192K [0x1)\n",
           " ZHeap           used 8M, capacity 378M, max capacity 6026M\n",
           "Shenandoah Heap\n 6026M max, 6026M soft max, 386M committed, 8192K used\n",
       }) {
    EXPECT_EQ(parse_heap_used(text), 8 << 20) << text;
  }
}

TEST(Replies, OnlyThreadsThatTheirPoolWillEndAreIdle) {
  const auto waiting_in = [](const std::string& ids, const std::string& call,
                             const std::string& caller) {
    return fmt::format(
        "\"t\" {} waiting\n   java.lang.Thread.State: TIMED_WAITING (parking)\n"
        "\tat java.util.concurrent.SynchronousQueue.{}(java.base@17/S.java:903)\n"
        "\tat java.util.concurrent.{}(java.base@17/T.java:1061)\n\n",
        ids, call, caller);
  };
  const std::string pool = "ThreadPoolExecutor.getTask";
  const std::vector<IdleThread> idle =
      parse_idle_threads(waiting_in("#7 prio=5 nid=0x1f", "poll", pool) +
                         waiting_in("#8 prio=5 nid=32", "take", pool) +
                         waiting_in("#9 prio=5 nid=33", "poll", "Own.run") +
                         waiting_in("#10 [34] prio=5 nid=34", "poll", pool));
  ASSERT_EQ(idle.size(), 2U);
  EXPECT_EQ(std::pair(idle[0].id, idle[0].native_id), std::pair(int64_t{7}, 31));
  EXPECT_EQ(std::pair(idle[1].id, idle[1].native_id), std::pair(int64_t{10}, 34));
}

TEST(Replies, AnAttachReplyStartsWithItsStatus) {
  EXPECT_EQ(parse_attach_reply("-1\nUnknown\n").status, -1);
  EXPECT_EQ(parse_attach_reply("0\ntext").text, "text");
  for (const char* bad : {"", "0", "ok\n"}) EXPECT_THROW(parse_attach_reply(bad), AttachError);
}

TEST(ClassLog, CountsLoadsAndUnloadsAndNamesWhatMultiplies) {
  ClassTally tally;
  for (int index = 0; index < 12; ++index) {
    tally.add_line(fmt::format("[5ms] a.Gen{} source: file:/x/gen.jar", index));
    tally.add_line(fmt::format("[5ms] a.Gone{} source: file:/x/app.jar", index));
    tally.add_line(fmt::format("[6ms] unloading class a.Gone{} 0x00007f8d60001000", index));
  }
  tally.add_line("[Unloading class a.Gen1 0x00000007c0060828]");
  tally.add_line("[7ms] something that a later JDK adds");
  EXPECT_EQ(tally.take_loaded(), 24);
  EXPECT_EQ(tally.take_unloaded(), 13);
  ASSERT_EQ(tally.multiplying().size(), 1U);
  EXPECT_EQ(tally.multiplying()[0].pattern, "a.Gen#");
  EXPECT_EQ(tally.multiplying()[0].count, 11);
  EXPECT_EQ(tally.multiplying()[0].source, "gen.jar");
}

TEST(ClassLog, GroupsRandomSuffixesAndLeavesOutTheAccessorsOfReflection) {
  ClassTally tally;
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    for (const char* name :
         {"a.Dto$ByteBuddy$Xy", "jdk.internal.reflect.GeneratedMethodAccessor"}) {
      const std::string end = name[0] == 'a' ? std::string(1, letter) : std::to_string(letter);
      tally.add_line(fmt::format("[0.1s][info][class,load] {}{} source: x.jar", name, end));
    }
  }
  ASSERT_EQ(tally.multiplying().size(), 1U);
  EXPECT_EQ(tally.multiplying()[0].pattern, "a.Dto$ByteBuddy$#");
}

TEST(ClassLog, ListsTheLoadersThatAreMadeAndNoHiddenClass) {
  ClassTally tally;
  const std::string made = "[85ms] create loader data: 0x00007f71a012adf0 for instance a ";
  tally.add_line(made + "'java/net/URLClassLoader'{0x0000000689000000}");
  tally.add_line(made + "'java/net/URLClassLoader'{0x0000000689000000} has a class holder");
  tally.add_line(made + "'jdk/internal/reflect/DelegatingClassLoader'{0x0000000689000000}");
  const std::vector<ListedLoader> loaders = tally.take_loaders();
  ASSERT_EQ(loaders.size(), 1U);
  EXPECT_EQ(loaders[0].address, "0x00007f71a012adf0");
  EXPECT_EQ(loaders[0].type, "java.net.URLClassLoader");
}

TEST(PerfData, IsReadWholeOrNotAtAll) {
  std::string file("\xCA\xFE\xC0\xC0\x01\x02\x00\x01", 8);
  const auto add = [&](std::initializer_list<uint32_t> words) {
    for (uint32_t word : words) {
      boost::endian::native_to_little_inplace(word);
      file.append(reinterpret_cast<const char*>(&word), 4);
    }
  };
  add({0, 0, 0, 0, 32, 2});
  add({32, 20, 0, 'J', 24, 'n', 42, 0});
  add({28, 20, 4, 'B', 24, 't', 'h' + ('i' << 8)});
  EXPECT_EQ(parse_perf_data(file).number("n"), 42);
  EXPECT_EQ(parse_perf_data(file).text("t"), "hi");
  for (size_t size = 0; size < file.size(); ++size) {
    EXPECT_TRUE(parse_perf_data(file.substr(0, size)).empty()) << size;
  }
}

TEST(UnlistedLoaders, AreWhatAHistogramCountsBeyondTheTableAndTheOldestGoFirst) {
  UnlistedLoaders unlisted;
  unlisted.learn_types(
      "java.lang.Object/null\n|--java.lang.ClassLoader/null\n|  |--java.net.URLClassLoader/null\n| "
      " |  |--a.Sandbox/0x7f\n");
  const auto addresses_with = [&](int instances) {
    LoaderTable table{.counts = {{"a.Sandbox", {.loaders = 1}}}};
    const std::string histogram = fmt::format(
        " num #instances #bytes class name\n---\n  1: 9 144 "
        "a.ConfigLoader\n  2: {} 96 a.Sandbox (app@1)\nTotal 9 9\n",
        instances);
    unlisted.count(parse_histogram(histogram), table);
    unlisted.add_to(table);
    std::string addresses;
    for (const ListedLoader& loader : table.loaders) addresses += loader.address + " ";
    return addresses;
  };
  EXPECT_EQ(addresses_with(1), "");
  EXPECT_EQ(addresses_with(3), "unlisted-0 unlisted-1 ");
  EXPECT_EQ(addresses_with(2), "unlisted-1 ");
}

}  // namespace
}  // namespace leakloop::test
