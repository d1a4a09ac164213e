// The compiler workers of a daemon, which are targets beside it.

#include <algorithm>
#include <set>

#include "harness/gradle/gradle.h"
#include "harness/target/locator.h"

namespace leakloop {
namespace {

// Each of a scenario's places for a worker takes another one, in the order in which they proved to
// last. A worker that ends with its build is seen once at most, and cannot leak.
class WorkerLocator : public Locator {
 public:
  explicit WorkerLocator(const LocatorContext& context) : context_(context) {}

  std::optional<JvmProcess> start(const ProcessIdentity& earlier) override {
    return is_alive(earlier) ? find_jvm(earlier.pid) : std::nullopt;
  }

  Sighting look(int known) override {
    if (known != 0) return {known, 1};
    for (const int pid : gradle::workers_of(context_.commands.marker())) {
      if (!seen_.insert(pid).second && std::ranges::count(lasting_, pid) == 0)
        lasting_.push_back(pid);
    }
    const size_t place = context_.spec.worker_place;
    return place < lasting_.size() ? Sighting{lasting_[place], 1} : Sighting();
  }

  // A worker ends with its daemon, but takes a moment. One of a daemon that stays must stay too,
  // since that daemon still counts on it.
  void stop() override {
    end_processes([&](const ProcessStatus& process) {
      const int pid = process.identity.pid;
      return gradle::is_worker(pid) && has_variable(pid, context_.commands.marker()) &&
             !find_jvm(process.parent);
    });
  }

 private:
  LocatorContext context_;
  std::set<int> seen_;
  std::vector<int> lasting_;
};

}  // namespace

std::unique_ptr<Locator> make_worker_locator(const LocatorContext& context) {
  return std::make_unique<WorkerLocator>(context);
}

}  // namespace leakloop
