#include "analyzers/trend/trend.h"

#include <random>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "analyzers/trend/class_log.h"
#include "analyzers/trend/growth.h"
#include "analyzers/trend/rows.h"
#include "reports/reports.h"
#include "reports/wording.h"
#include "tests/support/heap_builder.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

using Strings = std::vector<std::string>;

std::string histogram(int leaked) {
  return fmt::format(
      " num     #instances         #bytes  class name (module)\n"
      "-------------------------------------------------------\n"
      "   1:          {1}        {2}  [B (java.base@17)\n"
      "   2:           {0}         {1}  com.acme.Session\n"
      "   3:              7            112  com.acme.Steady\n"
      "Total          1234       12345678\n",
      leaked, 24 * leaked, 2400 * leaked);
}

class Trends : public testing::Test {
 protected:
  TrendResult examine() const { return trend::examine({.files = {box_ / "in"}}); }

  static Strings names_in(const Table& table) {
    Strings names;
    for (const auto& row : table.rows) names.push_back(std::get<std::string>(row.back()));
    return names;
  }

  std::string result_with(const std::function<std::string(std::string)>& save) const {
    for (int index = 8; index <= 12; ++index)
      box_.write(fmt::format("in/h{}", index), save(histogram(100 * index)));
    return reports::json(examine());
  }

  Sandbox box_;
};

TEST_F(Trends, TheApplicationsClassRanksAboveWhatItDragsAlong) {
  result_with([](const std::string& text) { return text; });
  const TrendResult result = examine();
  EXPECT_EQ(names_in(result.tables.at(0)), (Strings{"com.acme.Session", "byte[]"}));
  EXPECT_EQ(result.tables[0].rows[0][0], Datum(100.0));
  EXPECT_EQ(result.tables.back().rows.at(1).at(2), Datum(int64_t{400}));
  EXPECT_CONTAINS(reports::csv(result.tables[0]), "\n100,2400,800,1200,true,com.acme.Session\n");
  EXPECT_CONTAINS(reports::html(result), "<polyline");
}

// The counts are shaped like a real host's: a step at its start, and strings of requests in flight.
TEST_F(Trends, AFewLargeArraysAreFoundAmongManySmallOnes) {
  for (const int leaked_bytes : {300'000, 0}) {
    for (int index = 0; index < 60; ++index) {
      const int small = index == 0 ? 7780 : 7860 + (index / 8 == 4 ? 25 : 0);
      const int large = 3 * index / 4;
      box_.write(fmt::format("in/h{}", index),
                 fmt::format("1: {} {} [B\nTotal 1 1\n", small + (leaked_bytes > 0 ? large : 0),
                             40 * small + leaked_bytes * large));
    }
    EXPECT_EQ(examine().outcome == TrendResult::Outcome::kGrowth, leaked_bytes > 0);
  }
}

// A JVM that is still starting drops thousands of small arrays, and one buffer can grow alone.
TEST_F(Trends, ArraysGrowInBytesWhileTheirCountFallsOrStands) {
  for (const int at_the_start : {25'000, 8'000}) {
    for (int index = 0; index < 60; ++index) {
      const int count = index == 0 ? at_the_start : 8'000;
      box_.write(fmt::format("in/h{}", index),
                 fmt::format("1: {} {} [B\nTotal 1 1\n", count, 40 * count + (2 << 20) * index));
    }
    EXPECT_CONTAINS(reports::headline(examine()), "byte[] gains 2.0 MiB a sample") << at_the_start;
  }
}

TEST_F(Trends, HistogramsReadTheSameAsPeopleSaveThem) {
  using boost::replace_all_copy;
  const std::string clean = result_with([](const std::string& text) { return text; });
  const std::vector<std::function<std::string(std::string)>> savings{
      [](const std::string& text) { return "\xEF\xBB\xBF" + replace_all_copy(text, "\n", "\r\n"); },
      [](const std::string& text) {
        return "me@box:~$ jcmd 4242 GC.class_histogram\n4242:\n" + text + "me@box:~$ ";
      },
      [](const std::string& text) { return "Fri Dec 25 10:00:00 UTC 2026\n" + text; },
      [](const std::string& text) { return text.substr(text.find("   1:")); },
      [](const std::string& text) { return text.substr(0, text.find("Total")); },
      [](const std::string& text) { return replace_all_copy(text, " (java.base@17)", ""); },
      [](const std::string& text) {
        return replace_all_copy(text, "7            112  com.acme.Steady",
                                "3 48 com.acme.Steady\n 4: 4 64 com.acme.Steady");
      },
  };
  for (size_t index = 0; index < savings.size(); ++index)
    EXPECT_EQ(result_with(savings[index]), clean) << index;
}

TEST_F(Trends, ATimeStampOrdersFilesBeforeTheirNames) {
  for (int index = 1; index <= 5; ++index) {
    box_.write(fmt::format("in/h{}", 9 - index),
               fmt::format("2026-12-0{} 10:00:00\n{}", index, histogram(100 * index)));
  }
  EXPECT_TRUE(examine().outcome == TrendResult::Outcome::kGrowth);
  for (const char* date : {"2026-12-25T14:00:00+01:00", "Fri Dec 25 13:00:00 UTC 2026",
                           "Fri 25 Dec 2026 01:00:00 PM UTC", "Fri 25 Dec 13:00:00 GMT 2026"}) {
    EXPECT_EQ(trend::time_in(date), 1798203600) << date;
  }
}

TEST_F(Trends, TwoSamplesAreInconclusiveInEveryFormat) {
  box_.write("in/a", histogram(100));
  box_.write("in/b", histogram(900));
  EXPECT_CONTAINS(reports::terminal(examine(), reports::Colour::kOff),
                  "INCONCLUSIVE  Only 2 samples");
  EXPECT_CONTAINS(reports::html(examine()), "class=\"verdict inconclusive\"");
  EXPECT_CONTAINS(reports::json(examine()), "\"outcome\": \"inconclusive\"");
}

TEST_F(Trends, OneFileMayHoldManyHistograms) {
  box_.write("in/all",
             histogram(100) + histogram(200) + "4242:\n" + histogram(300) + histogram(400));
  EXPECT_CONTAINS(reports::headline(examine()),
                  "com.acme.Session gains 100.0 a sample over 4 samples");
}

TEST_F(Trends, ACutOrForeignFileIsNamedWithItsLine) {
  const std::string whole = histogram(100);
  box_.write("in/a", whole);
  for (const char* end : {"com.acme.Session", "Session", "00  com.acme.Session"}) {
    box_.write("in/b", whole.substr(0, whole.find(end)));
    EXPECT_CONTAINS(error_of([&] { examine(); }), "in/b:4: ") << end;
  }
  box_.write("in/b", "\n<bootstrap>\t805\t1614676\t  null  \tlive\t<internal>\n");
  EXPECT_CONTAINS(error_of([&] { examine(); }), "in/b:2: is a loader table, but");
  box_.write("in/b", boost::replace_all_copy(whole, "2400 ", "2,400 "));
  EXPECT_CONTAINS(error_of([&] { examine(); }), "in/b:3: this row is cut off or garbled");
  box_.write("in/b", "hello\n");
  EXPECT_CONTAINS(error_of([&] { examine(); }), "in/b: holds no class histogram");
}

TEST_F(Trends, OneLoaderTableGivesBytesByTypeLiveAndDead) {
  box_.write(
      "in/permstat",
      "finding class loader instances ..done.\n45152 intern Strings occupying 4494952 bytes.\n"
      "class_loader\tclasses\tbytes\tparent_loader\talive?\ttype\n\n"
      "<bootstrap>\t805\t1000\t  null  \tlive\t<internal>\n"
      "0x00000000c00357c8\t40\t700\t0x00000000c0035828\tdead\tcom/acme/Loader@0x000000010000f8d0\n"
      "0x00000000c00357d8\t40\t800\t  null  \tlive\tcom/acme/Loader@0x000000010000f8d0\n\n"
      "total = 3\t885\t2500\t    N/A    \talive=2, dead=1\t    N/A\n");
  EXPECT_CONTAINS(reports::csv(examine().tables.at(2)),
                  "\n2,1500,1,800,1,700,com.acme.Loader\n1,1000,1,1000,0,0,<boot");
}

TEST_F(Trends, JstatReadsTheSameWithDecimalCommasAndNoHeader) {
  std::string rows;
  for (int index = 0; index < 9; ++index)
    rows += fmt::format("0.0 1114112.0 {}.5 0.0 1048576.0 128.0 0 0 0.000 - - 0.000\n",
                        1000 + 64 * index);
  box_.write("in/jstat", "MCMN MCMX MC CCSMN CCSMX CCSC YGC FGC FGCT CGC CGCT GCT\n" + rows);
  const std::string clean = reports::csv(examine().tables.at(0));
  EXPECT_CONTAINS(clean, "64,65536,1001,1513,true,metaspace committed");
  box_.write("in/jstat", boost::replace_all_copy(rows, ".", ","));
  EXPECT_EQ(reports::csv(examine().tables.at(0)), clean);
  box_.write("in/jstat", rows + "0.0 1114112.0 15");
  EXPECT_CONTAINS(error_of([&] { examine(); }), "jstat:10: ");
}

TEST_F(Trends, AClassLogShowsWhatIsLoadedAndNeverUnloaded) {
  std::string log;
  for (int index = 0; index < 100; ++index) {
    log += fmt::format(
        "[1s][info][class,load] a.Script{} source: x.jar\n[1s][info][class,load] a.Plugin source: "
        "p.jar\n"
        "[2s][info][class,unload] unloading class a.Plugin 0x01\n",
        index);
  }
  box_.write("in/log", log);
  EXPECT_EQ(names_in(examine().tables.at(0)), Strings{"a.Script#"});
  const std::string clean = reports::csv(examine().tables.at(0));
  box_.write("in/log", "Starting the server" + std::string(100, '\n') + log + "\n\n");
  EXPECT_EQ(reports::csv(examine().tables.at(0)), clean);
}

TEST_F(Trends, KotlinsClassNamesKeepTheirSpaces) {
  result_with([](const std::string& text) {
    return boost::replace_all_copy(boost::replace_all_copy(text, "Session", "Cart$adds one$1 <- !"),
                                   "Steady", "Cart$adds none$1 (app)");
  });
  EXPECT_EQ(names_in(examine().tables.at(0)), (Strings{"com.acme.Cart$adds one$1", "byte[]"}));
  for (const char* line : {"[1s][info][class,load  ] a.Cart$adds one$1 source: file:/a $b.jar",
                           "[2s] unloading class a.Cart$adds one$1 0x01",
                           "12:00:01 [Loaded a.Cart$adds one$1 from a.Maker$2]",
                           "[Unloading class a.Cart$adds one$1]"}) {
    EXPECT_EQ(trend::class_event_in(line).value_or(trend::ClassEvent()).name, "a.Cart$adds one$1")
        << line;
  }
}

TEST_F(Trends, ASumOfManySmallHoldersThatWandersUpIsNoFinding) {
  int number = 0;
  for (const size_t longer : {100, 150, 190}) {
    HeapBuilder heap;
    std::vector<Id> orders(2000);
    for (size_t index = 0; index < orders.size(); ++index)
      orders[index] = heap.object(
          "com.acme.Order",
          {{"lines", heap.list(heap.objects("com.acme.Line", index < longer ? 3 : 2))}});
    heap.chain({"com.acme.App.orders"}, heap.list(orders));
    heap.chain({"com.acme.App.visits"}, heap.list(heap.objects("com.acme.Visit", longer)));
    box_.write(fmt::format("in/{}.hprof", ++number), heap.write());
  }
  const std::vector<Leak> leaks = examine().leaks;
  ASSERT_EQ(leaks.size(), 1U);
  EXPECT_EQ(leaks[0].pins.at(0).suspect, "com.acme.App.visits");
}

TEST_F(Trends, DumpsNameTheOneHolderUnderWhichEverythingGrows) {
  for (int index = 1; index <= 5; ++index) {
    HeapBuilder heap;
    std::vector<Id> entries;
    entries.reserve(100);
    for (size_t count = 0; count < size_t{20} * index; ++count) {
      entries.push_back(
          heap.object(fmt::format("com.acme.Kind{}", count % 19), {{"data", heap.bytes(5000)}}));
    }
    heap.chain({"com.acme.App.cache", "com.acme.Cache.entries"}, heap.list(entries));
    heap.chain({"com.acme.App.noise"}, heap.bytes(index % 2 == 0 ? 300'000 : 100'000));
    box_.write(fmt::format("in/{}.hprof", index), heap.write());
  }
  EXPECT_EQ(names_in(examine().tables.at(1)).at(0), "com.acme.Cache.entries");
  EXPECT_LACKS(reports::csv(examine().tables.at(1)), "noise");
}

TEST(Growth, ASawToothThatTrendsUpIsFoundAmongThousandsThatWobble) {
  for (const int samples : {5, 30, 200}) {
    for (unsigned seed = 1; seed <= 5; ++seed) {
      std::mt19937 random(seed);
      trend::Readings readings;
      std::vector<int64_t> levels(3000, 1000);
      for (int index = 0; index < samples; ++index) {
        std::vector<trend::Amount>& amounts = readings.snapshots.emplace_back().amounts;
        for (size_t name = 0; name < levels.size(); ++name) {
          // Every other one remembers its last level, as a cache does.
          const int64_t kept = name % 2 == 0 ? 0 : (levels[name] - 1000) / 2;
          levels[name] = 1000 + kept + static_cast<int64_t>(random() % 201) - 100;
          amounts.push_back({readings.id_of(fmt::format("a.Noise{}", name)), levels[name]});
        }
        amounts.push_back(
            {readings.id_of("a.Filled"), int64_t{500} * std::min(index, samples / 3)});
        amounts.push_back(
            {readings.id_of("a.Leak"), 500 * index + (samples > 5 ? 1500 * (index % 3) : 0)});
      }
      Strings found;
      for (const trend::Growth& growth : trend::find_growth(readings)) {
        if (growth.is_significant) found.push_back(growth.name);
      }
      EXPECT_EQ(found, Strings{"a.Leak"}) << samples << " samples, seed " << seed;
    }
  }
}

}  // namespace
}  // namespace leakloop::test
