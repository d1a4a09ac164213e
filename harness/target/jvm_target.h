#pragma once

#include <memory>

#include "harness/jvm/hotspot.h"
#include "harness/store/dump_store.h"
#include "harness/target/locator.h"
#include "harness/target/target.h"
#include "harness/witness/witness.h"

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

  std::vector<Note> notes() const { return locator_->notes(); }

  // Null if the scenario does not allow the witness in this JVM, or if it cannot be loaded.
  std::unique_ptr<Witness> summon_witness(const std::set<std::string>& classes);

  // These two are for the witness, and leave no trace in the run. They throw any Error.
  Census census() { return jvm_->census(); }
  DumpFindings examine_in_passing(const std::function<const verdict::Evidence&()>& after_dump);

  // The facts about this target that the samples do not hold.
  const TargetResult& facts() const { return facts_; }

  std::optional<Reading> sample(int iteration, int warmup_end) override;
  Census recount() override;
  Census dump(int iteration) override;
  bool dump_post_mortem(int iteration) override;
  DumpFindings examine(const verdict::Evidence& evidence) override;
  void keep_dump(int iteration) override;

  std::optional<FailureRecord> diagnose(const std::string& log_tail) override;
  void describe(verdict::Evidence& evidence) override;

 private:
  void attach(const JvmProcess& jvm);
  void check_flags() const;
  bool find_daemon(int iteration, Sighting sighting);
  bool ran_out_of_metaspace(const std::string& log_tail) const;
  std::string death() const;
  [[noreturn]] void lose(const std::string& how);
  template <class Work>
  auto with_jvm(Work work);
  fs::path take_dump(int iteration);

  LocatorContext context_;
  std::unique_ptr<Locator> locator_;
  std::unique_ptr<HotSpot> jvm_;
  TargetResult facts_;
  DumpStore dumps_;
  Sample last_;

  bool is_ours_ = false;  // leakloop has caused it to start.
  bool is_recording_ = false;
  bool shares_builds_ = false;
  int looks_ = 0;
  std::string failure_;  // What happened to the JVM, once something has.
};

}  // namespace leakloop
