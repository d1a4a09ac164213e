// Writes small dumps into the current folder: a real JVM's smallest is too large to mutate.

#include <fmt/format.h>

#include "tests/support/heap_builder.h"

namespace leakloop::test {
namespace {

HeapBuilder heap_with_many_causes(size_t id_size) {
  HeapBuilder heap(id_size);
  heap.chain({"com.acme.Host.listeners"}, heap.list({heap.plugin().instance}));
  heap.chain({"com.acme.Host.cache"}, heap.reference("SoftReference", heap.plugin().instance));
  const HeapBuilder::Plugin running = heap.plugin(false);
  const Id entry = heap.object(
      heap.type("java.lang.ThreadLocal$ThreadLocalMap$Entry", "java.lang.ref.WeakReference"),
      {{"value", heap.plugin().instance}});
  heap.thread("worker", {{"threadLocals", heap.array({entry})}, {"target", running.instance}},
              running.type);
  heap.root(hprof::Tag::kRootJavaFrame, running.instance);
  heap.root(hprof::Tag::kRootJniGlobal, heap.bytes(3));
  heap.object("java.lang.ClassValue$ClassValueMap", {{"table", heap.plugin().instance}});
  return heap;
}

}  // namespace
}  // namespace leakloop::test

int main() {
  for (const size_t id_size : {4, 8}) {
    for (const size_t segment : {0, 10}) {
      leakloop::replace_file(fmt::format("heap-{}-{}", id_size, segment),
                             leakloop::test::heap_with_many_causes(id_size).write(segment));
    }
  }
}
