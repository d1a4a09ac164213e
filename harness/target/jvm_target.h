#pragma once

#include <memory>

#include "analyzers/trend/histograms.h"
#include "harness/jvm/hotspot.h"
#include "harness/loop/loop.h"
#include "harness/store/dump_store.h"
#include "harness/target/locator.h"

namespace leakloop {

// A target that is a real JVM.
class JvmTarget : public Target {
 public:
  // `earlier` is what a run that is resumed knew of this target.
  JvmTarget(const LocatorContext& context, TargetResult earlier);

  // Returns whether the JVM is the earlier one. Throws Failure, or InputError for a process that
  // cannot be a target.
  bool start();

  // Leaves the JVM as it was or, if leakloop caused it to start, ends it.
  void stop();

  // Saves the flight recording, if there is one.
  void finish_recording();

  // Whether another daemon of this kind served the builds too.
  bool shares_builds() const { return shares_builds_; }

  // All but what the evidence tells.
  const TargetResult& facts() const { return facts_; }

  std::optional<Sample> sample(int iteration, int baseline) override;
  LoaderCounts recount() override;
  std::vector<Family> examine(int iteration, std::span<const std::string> types,
                              const std::vector<Family>* earlier) override;
  void keep_dump(int iteration) override;
  std::vector<verdict::GrowingClass> growing_classes(int iteration) override;
  std::optional<verdict::Mishap> diagnose(const std::string& log_tail) override;
  std::optional<std::vector<Family>> post_mortem(int iteration,
                                                 std::span<const std::string> types) override;
  void describe(verdict::Evidence& evidence) override;

 private:
  void attach(const JvmProcess& jvm);
  void check_flags() const;
  bool find_daemon(int iteration, Sighting sighting);
  bool ran_out_of_metaspace(const std::string& log_tail) const;
  [[noreturn]] void lose(const std::string& how);
  template <class Work>
  auto with_jvm(Work work);
  fs::path take_dump(int iteration);
  std::vector<Family> examine_file(const fs::path& file, std::span<const std::string> types,
                                   const std::vector<Family>* earlier);

  LocatorContext context_;
  std::unique_ptr<Locator> locator_;
  std::unique_ptr<HotSpot> jvm_;
  TargetResult facts_;
  DumpStore dumps_{context_, facts_.dumps};
  Sample last_;
  trend::Histograms histograms_;
  bool is_recording_ = false;
  bool shares_builds_ = false;
  int looks_ = 0;
  std::string loss_;  // What happened to the JVM, once something has.
};

}  // namespace leakloop
