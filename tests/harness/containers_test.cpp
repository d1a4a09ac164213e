#include "harness/os/containers.h"

#include "analyzers/verdict/room.h"
#include "reports/wording.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

TEST(ControlGroups, OfVersion2HaveTheTightestLimitOnTheirPath) {
  const Sandbox box;
  box.write("pod/memory.max", "1000\n");
  box.write("pod/memory.current", "900\n");
  box.write("pod/memory.stat", "anon 600\ninactive_file 100\nactive_file 50\nshmem 150\n");
  box.write("pod/app/memory.max", "max\n");
  box.write("pod/app/jvm/memory.max", "800\n");
  box.write("pod/app/jvm/memory.current", "100\n");
  const MemoryLimit limit = memory_limit_in(box / ".", "0::/pod/app/jvm\n").value_or(MemoryLimit());
  EXPECT_EQ(limit.limit, 1000);
  EXPECT_EQ(limit.room(), 250);
  EXPECT_FALSE(memory_limit_in(box / ".", "0::/other\n"));
}

TEST(ControlGroups, OfVersion1AreReadAsAContainerSeesThem) {
  const Sandbox box;
  const std::string membership = "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/\n";
  box.write("memory/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_FALSE(memory_limit_in(box / ".", membership));
  box.write("memory/memory.limit_in_bytes", "2000\n");
  box.write("memory/memory.usage_in_bytes", "900\n");
  box.write("memory/memory.stat", "inactive_file 1\ntotal_inactive_file 400\n");
  EXPECT_EQ(memory_limit_in(box / ".", membership).value_or(MemoryLimit()).room(), 1500);
}

TEST(ControlGroups, NameTheirContainer) {
  const std::string id = "3f2a9c81d0b4" + std::string(52, 'e');
  EXPECT_EQ(container_named_in("0::/system.slice/docker-" + id + ".scope\n"),
            "docker 3f2a9c81d0b4");
  EXPECT_EQ(container_named_in("4:memory:/kubepods/burstable/pod7/" + id + "\n"),
            "kubernetes 3f2a9c81d0b4");
  EXPECT_EQ(container_named_in("0::/user.slice/libpod-" + id + ".scope/container\n"),
            "podman 3f2a9c81d0b4");
  EXPECT_EQ(container_named_in("0::/user.slice/session-2.scope\n"), "");
}

TEST(AContainersLimit, EndsTheRunInTimeAndIsForecast) {
  constexpr int64_t kMebibyte = 1 << 20;
  verdict::Evidence evidence("jvm", 0, 3);
  evidence.caps = {
      .heap = 4096 * kMebibyte, .container = 520 * kMebibyte, .beside_jvm = 20 * kMebibyte};
  int iteration = 0;
  for (; verdict::room_in_iterations(evidence).iterations >= 1 && iteration < 99; ++iteration)
    evidence.add(Sample{.iteration = iteration, .resident = (100 + 10 * iteration) * kMebibyte});
  EXPECT_EQ(verdict::room_in_iterations(evidence).of, Shortage::kContainer);
  EXPECT_EQ(iteration, 32);
  const verdict::Forecast end = verdict::forecast(evidence).value_or(verdict::Forecast());
  EXPECT_CONTAINS(
      reports::forecast_line(
          {.caps = evidence.caps, .forecast = end.iteration, .forecast_basis = end.basis}),
      "fills its container's 520.0 MiB at about iteration 40");
}

}  // namespace
}  // namespace leakloop::test
