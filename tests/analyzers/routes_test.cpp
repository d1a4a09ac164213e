// Which routes become pins, on made-up heaps before and after they have grown.

#include <functional>

#include <fmt/format.h>

#include "analyzers/loaders/examine.h"
#include "analyzers/objects/examine.h"
#include "tests/support/heap_builder.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

// Fills a heap in which what grows has this many entries.
using HeapOfSize = std::function<void(HeapBuilder&, size_t)>;

std::vector<Pin> pins_after_growth(const HeapOfSize& fill) {
  std::vector<DumpFindings> dumps;
  for (const size_t size : {20U, 50U}) {
    HeapBuilder heap;
    fill(heap, size);
    const LoadedHeap loaded(heap.write());
    ObjectFindings found =
        objects::examine(loaded.graph, loaders::old_loaders_of(loaded.graph), dumps, {});
    dumps.push_back({.objects = std::move(found)});
  }
  return dumps.back().objects.value_or(ObjectFindings()).pins;
}

// "com.acme.App.orders 50"
std::vector<std::string> piles_after_growth(const HeapOfSize& fill) {
  std::vector<std::string> piles;
  for (const Pin& pin : pins_after_growth(fill))
    piles.push_back(fmt::format("{} {}", pin.suspect, pin.pile.value_or(Pile()).count));
  std::ranges::sort(piles);
  return piles;
}

using Piles = std::vector<std::string>;

TEST(Routes, TheListsOfLeakedObjectsAreNoPinsOfTheirOwn) {
  EXPECT_EQ(piles_after_growth([](HeapBuilder& heap, size_t size) {
              std::vector<Id> orders = heap.objects("com.acme.Order", size);
              for (const Id order : orders)
                heap.set(order, "items", heap.list(heap.objects("com.acme.Item", 3)));
              heap.chain({"com.acme.App.shop", "com.acme.Shop.orders"}, heap.list(orders));
            }),
            Piles{"com.acme.Shop.orders 50"});
}

TEST(Routes, ACapturedLocalIsNamedByItsClosure) {
  EXPECT_EQ(piles_after_growth([](HeapBuilder& heap, size_t size) {
              heap.chain({"com.acme.App.task", "com.acme.Task.seen", "groovy.lang.Reference.value"},
                         heap.list(heap.objects("com.acme.Order", size)));
            }),
            Piles{"com.acme.Task.seen 50"});
}

TEST(Routes, ListsInsideAFixedCollectionAreOnePin) {
  EXPECT_EQ(piles_after_growth([](HeapBuilder& heap, size_t size) {
              std::vector<Id> lists(10);
              for (Id& list : lists) list = heap.list(heap.objects("com.acme.Order", size / 10));
              heap.chain({"com.acme.App.byDay"}, heap.list(lists));
            }),
            Piles{"com.acme.App.byDay 50"});
}

TEST(Routes, AFieldOfAClassThatIsNamedLikeACollectionIsTheSuspect) {
  EXPECT_EQ(piles_after_growth([](HeapBuilder& heap, size_t size) {
              heap.chain({"com.acme.App.node", "com.acme.ClusterNode.calls"},
                         heap.list(heap.objects("com.acme.Call", size)));
            }),
            Piles{"com.acme.ClusterNode.calls 50"});
}

TEST(Routes, TheArrayOfAHandWrittenListBelongsToTheFieldThatHoldsTheList) {
  EXPECT_EQ(piles_after_growth([](HeapBuilder& heap, size_t size) {
              heap.chain({"com.acme.App.calls", "com.acme.FastList.items"},
                         heap.array(heap.objects("com.acme.Call", size)));
            }),
            Piles{"com.acme.App.calls 50"});
}

TEST(Routes, ABatchInOneStaticFieldHidesNoLeakInAnotherOfItsClass) {
  EXPECT_EQ(piles_after_growth([](HeapBuilder& heap, size_t size) {
              heap.chain({"com.acme.App.pending", "com.acme.Registry.items"},
                         heap.list(heap.objects("com.acme.Job", 500 - 5 * size)));
              heap.chain({"com.acme.App.listeners", "com.acme.Registry.items"},
                         heap.list(heap.objects("com.acme.Listener", size)));
            }),
            Piles{"com.acme.Registry.items 50"});
}

TEST(Routes, AChainBelongsToItsHeadWhetherItsLinksHaveOneClassOrTwo) {
  for (const bool has_wrappers : {false, true}) {
    const std::vector<Pin> pins = pins_after_growth([&](HeapBuilder& heap, size_t size) {
      Id head = 0;
      for (size_t count = 0; count < size; ++count) {
        head = heap.object("com.acme.Step", {{"before", head}});
        if (has_wrappers) head = heap.object("com.acme.Wrapper", {{"step", head}});
      }
      heap.chain({"com.acme.App.latest"}, head);
    });
    ASSERT_EQ(pins.size(), 1U) << has_wrappers;
    EXPECT_EQ(pins[0].suspect, "com.acme.App.latest");
  }
}

TEST(Routes, TablesOfOneClassInsideEachOtherAreNoChain) {
  const std::vector<Pin> pins = pins_after_growth([](HeapBuilder& heap, size_t size) {
    const auto table_of = [&](const std::vector<Id>& values) {
      return heap.object("com.acme.IntMap", {{"values", heap.array(values)}});
    };
    std::vector<Id> databases = heap.objects("com.acme.Database", size);
    for (const Id database : databases) {
      std::vector<Id> users = heap.objects("com.acme.User", 5);
      for (const Id user : users)
        heap.set(user, "rights", table_of(heap.objects("com.acme.Right", 3)));
      heap.set(database, "users", table_of(users));
    }
    heap.chain({"com.acme.App.databases"}, table_of(databases));
  });
  ASSERT_EQ(pins.size(), 1U);
  EXPECT_EQ(pins[0].suspect, "com.acme.App.databases");
  EXPECT_EQ(pins[0].culprit, "com.acme.Database");
  EXPECT_EQ(pins[0].pile.value_or(Pile()).count, 50);
}

TEST(Routes, OneObjectThatIsAddedAgainAndAgainCounts) {
  EXPECT_EQ(piles_after_growth([](HeapBuilder& heap, size_t size) {
              const Id listener = heap.object("com.acme.Listener");
              heap.chain({"com.acme.App.listener"}, listener);
              heap.chain({"com.acme.App.listeners"}, heap.list(std::vector(size, listener)));
            }),
            Piles{"com.acme.App.listeners 50"});
}

TEST(Routes, AHolderKeepsItsNameWhicheverFieldASearchComesToFirst) {
  const auto fill = [](HeapBuilder& heap, size_t size) {
    const Id list = heap.list(heap.objects("com.acme.Order", size));
    const bool is_early = size < 50;
    heap.chain({"com.acme.App.a", "com.acme.A.b",
                is_early ? "com.acme.Shop.orders" : "com.acme.View.shown"},
               list);
    heap.chain({"com.acme.App.c", "com.acme.C.d", "com.acme.D.e",
                is_early ? "com.acme.View.shown" : "com.acme.Shop.orders"},
               list);
  };
  EXPECT_EQ(piles_after_growth(fill), Piles{"com.acme.Shop.orders 50"});
}

TEST(Routes, WeakReferencesToWhatAnotherHolderKeepsAreNoPinUntilTheyAreCleared) {
  const auto with_references = [](bool are_cleared) {
    return piles_after_growth([=](HeapBuilder& heap, size_t size) {
      const std::vector<Id> orders = heap.objects("com.acme.Order", size);
      std::vector<Id> references = orders;
      for (Id& each : references) each = heap.reference("WeakReference", are_cleared ? 0 : each);
      heap.chain({"com.acme.App.orders"}, heap.list(orders));
      heap.chain({"com.acme.App.watched"}, heap.list(references));
    });
  };
  EXPECT_EQ(with_references(false), Piles{"com.acme.App.orders 50"});
  EXPECT_EQ(with_references(true), (Piles{"com.acme.App.orders 50", "com.acme.App.watched 50"}));
}

TEST(Routes, WeakReferencesToOneLastingObjectPileUp) {
  EXPECT_EQ(piles_after_growth([](HeapBuilder& heap, size_t size) {
              const Id listener = heap.object("com.acme.Listener");
              std::vector<Id> references(size);
              for (Id& each : references) each = heap.reference("WeakReference", listener);
              heap.chain({"com.acme.App.listener"}, listener);
              heap.chain({"com.acme.App.listeners"}, heap.list(references));
            }),
            Piles{"com.acme.App.listeners 48"});
}

TEST(Routes, WhatHoldsOldLoadersIsLeftToTheirFinding) {
  EXPECT_EQ(piles_after_growth([](HeapBuilder& heap, size_t size) {
              std::vector<Id> wrappers(size);
              for (Id& each : wrappers)
                each = heap.object("com.acme.Wrapper", {{"plugin", heap.plugin().instance}});
              heap.chain({"com.acme.App.plugins"}, heap.list(wrappers));
              heap.chain({"com.acme.App.orders"}, heap.list(heap.objects("com.acme.Order", size)));
            }),
            Piles{"com.acme.App.orders 50"});
}

TEST(Routes, APinIsChargedOnlyForWhatItAloneHolds) {
  const std::vector<Pin> pins = pins_after_growth([](HeapBuilder& heap, size_t size) {
    const Id shared = heap.bytes(1'000'000);
    std::vector<Id> orders = heap.objects("com.acme.Order", size);
    for (const Id order : orders) {
      heap.set(order, "shared", shared);
      heap.set(order, "own", heap.bytes(1000));
    }
    heap.chain({"com.acme.App.orders"}, heap.list(orders));
    heap.chain({"com.acme.App.a", "com.acme.A.b", "com.acme.B.c", "com.acme.C.d", "com.acme.D.e",
                "com.acme.E.shared"},
               shared);
  });
  ASSERT_EQ(pins.size(), 1U);
  EXPECT_EQ(pins[0].culprit, "com.acme.Order");
  EXPECT_NEAR(static_cast<double>(pins[0].pile.value_or(Pile()).cost.heap_bytes), 53'000, 3000);
}

}  // namespace
}  // namespace leakloop::test
