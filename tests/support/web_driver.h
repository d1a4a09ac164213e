#pragma once

#include <string>

#include "tests/support/sandbox.h"

namespace leakloop::test {

// Headless Chromium, driven through ChromeDriver. It ends with the sandbox.
class WebDriver {
 public:
  explicit WebDriver(const Sandbox& box, const std::string& extra_flag = "--disable-extensions");

  void open(const std::string& url) const;
  void set_width(int pixels) const;

  // Each acts on the first element that fits, and returns once the next page has loaded.
  void click_link(const std::string& part_of_text) const;
  void type_and_submit(const std::string& selector, const std::string& text) const;

  // These act on the first element that fits a CSS selector. `keys` may hold WebDriver's codes.
  void press(const std::string& selector, const std::string& keys) const;
  void point_at(const std::string& selector, const std::string& pointer_type) const;

  // Whether a JavaScript expression becomes true within a minute.
  bool eventually(const std::string& expression) const;

  // The value of a JavaScript expression, as JSON.
  std::string evaluate(const std::string& expression) const;

 private:
  // Takes and returns JSON.
  std::string post(const std::string& path, const std::string& body) const;
  std::string element(const std::string& strategy, const std::string& value) const;

  const Sandbox& box_;
  std::string base_;
};

}  // namespace leakloop::test
