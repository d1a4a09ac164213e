#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "reports/note_wording.h"
#include "reports/reason_wording.h"
#include "tests/support/fake_jvm.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {

// For tests that run the loop on the fake JVM.
class Looping : public testing::Test {
 protected:
  std::string_view verdict_on(std::vector<Holder> holders) {
    jvm_.holders = std::move(holders);
    result_ = jvm_.run();
    return name_of(result_.verdict);
  }

  std::string reason() const { return reports::reason_of(result_); }
  std::string first_note() const { return reports::text_of(result_.notes.at(0)); }
  const verdict::Evidence& evidence() const { return *jvm_.evidence; }

  FakeJvm jvm_;
  verdict::Policy& policy_ = jvm_.settings.policy;
  verdict::Judgement result_;
};

}  // namespace leakloop::test
