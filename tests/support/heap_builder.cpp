#include "tests/support/heap_builder.h"

#include <utility>

#include "analyzers/loaders/examine.h"

namespace leakloop::test {

using hprof::Tag;
using hprof::Type;

namespace {

// HotSpot numbers the classes of the newest loader first.
uint32_t serial_of(Id type) { return UINT32_MAX - static_cast<uint32_t>(type); }

}  // namespace

HeapBuilder::HeapBuilder(size_t id_size, Id first_id, Id id_step)
    : id_size_(id_size), next_(first_id), step_(id_step) {
  type("java.lang.Object", "");
  classes_[type("java.lang.ClassLoader")].fields["parent"] = Type::kObject;
  type("java.net.URLClassLoader", "java.lang.ClassLoader");
  classes_[type("java.lang.ref.Reference")].fields["referent"] = Type::kObject;
  for (const std::string kind : {"Soft", "Weak", "Final", "Phantom"}) {
    type("java.lang.ref." + kind + "Reference", "java.lang.ref.Reference");
  }
  for (const std::string entry : {"java.lang.ThreadLocal$ThreadLocalMap$Entry",
                                  "java.util.WeakHashMap$Entry", "java.lang.ClassValue$Entry"}) {
    type(entry, "java.lang.ref.WeakReference");
  }
  type("[Ljava.lang.Object;");
}

Id HeapBuilder::next_id() { return std::exchange(next_, next_ + step_); }

Id HeapBuilder::symbol(const std::string& text) const {
  return symbols_.try_emplace(text, symbols_.size() + 1).first->second;
}

Id HeapBuilder::type(const std::string& name, const std::string& superclass) {
  if (boot_classes_.contains(name)) return boot_classes_[name];
  const Id address = boot_classes_[name] = next_id();
  classes_[address] = {name, superclass.empty() ? 0 : boot_classes_.at(superclass)};
  root(Tag::kRootStickyClass, address);
  return address;
}

Id HeapBuilder::define(const std::string& name, Id loader, Id superclass) {
  const Id address = next_id();
  classes_[address] = {name, superclass == 0 ? type("java.lang.Object") : superclass, loader};
  return address;
}

void HeapBuilder::set_static(Id type, const std::string& field, Id value) {
  classes_.at(type).statics[field] = value;
}

Id HeapBuilder::object(Id type, const References& fields) {
  const Id address = next_id();
  instances_[address].type = type;
  for (const auto& [field, value] : fields) set(address, field, value);
  return address;
}

Id HeapBuilder::object(const std::string& type_name, const References& fields) {
  return object(type(type_name), fields);
}

std::vector<Id> HeapBuilder::objects(const std::string& type_name, size_t count) {
  std::vector<Id> made(count);
  for (Id& each : made) each = object(type_name);
  return made;
}

void HeapBuilder::store(Id object, const std::string& field, Type type, Id value) {
  Instance& instance = instances_.at(object);
  instance.values[field] = value;
  for (Id each = instance.type; each != 0; each = classes_.at(each).superclass) {
    if (classes_.at(each).fields.contains(field)) return;
  }
  classes_.at(instance.type).fields[field] = type;
}

void HeapBuilder::set(Id object, const std::string& field, Id value) {
  store(object, field, Type::kObject, value);
}

void HeapBuilder::set_int(Id object, const std::string& field, uint32_t value) {
  store(object, field, Type::kInt, value);
}

Id HeapBuilder::array(const std::vector<Id>& elements) {
  const Id address = next_id();
  std::string body = number(0x22, 1) + id(address) + number(0, 4) + number(elements.size(), 4);
  body += id(type("[Ljava.lang.Object;"));
  for (const Id element : elements) body += id(element);
  finished_records_.push_back(body);
  return address;
}

Id HeapBuilder::bytes(size_t length) {
  const Id address = next_id();
  finished_records_.push_back(number(0x23, 1) + id(address) + number(0, 4) + number(length, 4) +
                              number(8, 1) + std::string(length, '\0'));
  return address;
}

Id HeapBuilder::chars(std::u16string_view text) {
  const Id address = next_id();
  std::string& body = finished_records_.emplace_back(number(0x23, 1) + id(address) + number(0, 4) +
                                                     number(text.size(), 4) + number(5, 1));
  for (const char16_t unit : text) body += number(unit, 2);
  return address;
}

Id HeapBuilder::string(const std::string& text) {
  const Id value = bytes(text.size());
  std::string& body = finished_records_.back();
  body.replace(body.size() - text.size(), text.size(), text);
  return object("java.lang.String", {{"value", value}});
}

Id HeapBuilder::list(const std::vector<Id>& elements) {
  return object("java.util.ArrayList", {{"elementData", array(elements)}});
}

Id HeapBuilder::reference(const std::string& simple_name, Id referent) {
  return object("java.lang.ref." + simple_name, {{"referent", referent}});
}

HeapBuilder::Plugin HeapBuilder::plugin(bool closed, const std::string& jar,
                                        const std::string& class_name) {
  const Id url = object("java.net.URL", {{"path", string("/opt/" + jar)}});
  const Id path = object("jdk.internal.loader.URLClassPath", {{"path", list({url})}});
  set_int(path, "closed", closed ? 1 : 0);
  const Id loader = object("java.net.URLClassLoader", {{"ucp", path}});
  const Id defined = define(class_name, loader);
  return {loader, defined, object(defined)};
}

void HeapBuilder::chain(const std::vector<std::string>& steps, Id end) {
  for (size_t index = steps.size(); index-- > 0;) {
    const std::string& step = steps[index];
    const Id holder = type(step.substr(0, step.rfind('.')));
    const std::string field = step.substr(step.rfind('.') + 1);
    if (index == 0) {
      set_static(holder, field, end);
    } else {
      end = object(holder, {{field, end}});
    }
  }
}

Id HeapBuilder::thread(const std::string& name, const References& fields, Id running_class) {
  const Id address = object("java.lang.Thread", fields);
  set(address, "name", string(name));
  const uint32_t serial = ++threads_;
  const Id frame_class = running_class == 0 ? type("com.acme.Host") : running_class;
  stack_records_ += record(0x04, id(serial) + id(symbol("run")) + id(0) + id(0) +
                                     number(serial_of(frame_class), 4) + number(1, 4));
  stack_records_ += record(0x05, number(serial, 4) + number(serial, 4) + number(1, 4) + id(serial));
  finished_records_.push_back(number(0x08, 1) + id(address) + number(serial, 4) +
                              number(serial, 4));
  return address;
}

void HeapBuilder::root(Tag tag, Id object) {
  std::string body = number(static_cast<uint8_t>(tag), 1) + id(object);
  if (tag == Tag::kRootJniGlobal) body += id(0);
  if (tag == Tag::kRootJavaFrame) body += number(threads_, 4) + number(0, 4);
  finished_records_.push_back(body);
}

std::string HeapBuilder::number(uint64_t value, size_t size) const {
  std::string text(size, '\0');
  for (size_t index = size; index-- > 0; value >>= 8) text[index] = static_cast<char>(value);
  return text;
}

std::string HeapBuilder::record(uint8_t tag, const std::string& body) const {
  return number(tag, 1) + number(0, 4) + number(body.size(), 4) + body;
}

std::string HeapBuilder::class_record(Id address, const Class& type) const {
  std::string body = number(0x20, 1) + id(address) + number(0, 4) + id(type.superclass) +
                     id(type.loader) + std::string(4 * id_size_ + 4 + 2, '\0');
  body += number(type.statics.size(), 2);
  for (const auto& [name, value] : type.statics)
    body += id(symbol(name)) + number(2, 1) + id(value);
  body += number(type.fields.size(), 2);
  for (const auto& [name, field_type] : type.fields) {
    body += id(symbol(name)) + number(static_cast<uint8_t>(field_type), 1);
  }
  return body;
}

std::string HeapBuilder::instance_record(Id address, const Instance& instance) const {
  std::string data;
  for (Id each = instance.type; each != 0; each = classes_.at(each).superclass) {
    for (const auto& [name, type] : classes_.at(each).fields) {
      data += number(instance.values.contains(name) ? instance.values.at(name) : 0,
                     hprof::size_of(type, id_size_));
    }
  }
  return number(0x21, 1) + id(address) + number(0, 4) + id(instance.type) + number(data.size(), 4) +
         data;
}

std::string HeapBuilder::write(size_t records_per_segment) const {
  std::vector<std::string> records;
  std::string names;
  for (const auto& [address, type] : classes_) {
    names += record(
        0x02, number(serial_of(address), 4) + id(address) + number(0, 4) + id(symbol(type.name)));
    records.push_back(class_record(address, type));
  }
  for (const auto& [address, each] : instances_) records.push_back(instance_record(address, each));
  records.insert(records.end(), finished_records_.begin(), finished_records_.end());

  const bool is_segmented = records_per_segment > 0;
  std::string file = is_segmented ? "JAVA PROFILE 1.0.2" : "JAVA PROFILE 1.0.1";
  file += number(0, 1) + number(id_size_, 4) + number(0, 8);
  for (const auto& [text, number] : symbols_) file += record(0x01, id(number) + text);
  file += names + stack_records_;
  std::string segment;
  for (size_t count = 1; count <= records.size(); ++count) {
    segment += records[count - 1];
    if (count == records.size() || (is_segmented && count % records_per_segment == 0)) {
      file += record(is_segmented ? 0x1C : 0x0C, std::exchange(segment, ""));
    }
  }
  return is_segmented ? file + record(0x2C, "") : file;
}

Analysis analyze(const HeapBuilder& heap, const std::vector<std::string>& named) {
  return loaders::analyze(LoadedHeap(heap.write()).graph, named);
}

}  // namespace leakloop::test
