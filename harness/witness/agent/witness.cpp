// The witness: a JVMTI agent that sees where the instances of a few classes are made.
//
// leakloop loads it once for each command:
//   start:FILE   Watch the classes whose signatures start with a line of that file.
//   testify      Leave an array in the heap, for the next dump. It has "leakloop-witness" and then
//                a WeakReference and the text of a stack for each object that is still alive.
//   stop         Watch no more, and free everything.
//
// It runs inside somebody else's process. So it needs nothing but the C library, takes no lock that
// a suspended thread could keep, has a fixed bound on its memory, and stops by itself in time.

#include <jvmti.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr size_t kMostClasses = 32;
constexpr size_t kMostObjects = 1 << 18;
constexpr size_t kMostStacks = 1 << 13;
constexpr size_t kMostSurvivors = 20'000;
constexpr jint kMostFrames = 128;
constexpr size_t kMostTextBytes = 1 << 14;
constexpr int64_t kMostEvents = 50'000'000;  // They take some tens of seconds of processor time.
constexpr jint kUsualSamplingInterval = 512 << 10;

struct WatchedClass {
  std::array<char, 512> prefix;
  std::atomic<size_t> objects;
  std::atomic<size_t> stacks;
};

struct Stack {
  std::atomic<uint64_t> hash;
  std::atomic<char*> text;
  jsize place;  // Of its text in the array that is being filled; zero if it is not there yet.
};

struct Record {
  jweak object;
  Stack* stack;
};

// All of it starts as zeros.
struct Session {
  std::array<WatchedClass, kMostClasses> classes;
  size_t class_count;
  std::array<Stack, 2 * kMostStacks> stacks;
  std::array<Record, kMostObjects> records;
  std::atomic<size_t> record_count;
  std::atomic<int64_t> events;
  jobject testimony;
};

jvmtiEnv* tool = nullptr;
Session* session = nullptr;
std::atomic<bool> is_watching = false;
std::atomic<int> threads_inside = 0;

// Owns what JVMTI has allocated.
template <class T>
struct Borrowed {
  Borrowed() = default;
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() { tool->Deallocate(reinterpret_cast<unsigned char*>(value)); }

  T* value = nullptr;
};

int line_of(const jvmtiFrameInfo& frame) {
  Borrowed<jvmtiLineNumberEntry> table;
  jint count = 0;
  if (tool->GetLineNumberTable(frame.method, &count, &table.value) != JVMTI_ERROR_NONE) return 0;
  jvmtiLineNumberEntry best{-1, 0};
  for (jint index = 0; index < count; ++index) {
    const jvmtiLineNumberEntry& entry = table.value[index];
    if (entry.start_location <= frame.location && entry.start_location > best.start_location)
      best = entry;
  }
  return best.line_number;
}

// This is done at once, since a method's id means nothing after its class has been unloaded.
char* text_of(JNIEnv* jni, const jvmtiFrameInfo* frames, jint count) {
  auto* text = static_cast<char*>(std::calloc(1, kMostTextBytes));
  size_t length = 0;
  for (jint index = 0; text != nullptr && index < count; ++index) {
    jclass type = nullptr;
    if (tool->GetMethodDeclaringClass(frames[index].method, &type) != JVMTI_ERROR_NONE) continue;
    Borrowed<char> signature;
    Borrowed<char> name;
    Borrowed<char> file;
    tool->GetClassSignature(type, &signature.value, nullptr);
    tool->GetMethodName(frames[index].method, &name.value, nullptr, nullptr);
    tool->GetSourceFileName(type, &file.value);
    jni->DeleteLocalRef(type);
    if (signature.value == nullptr || name.value == nullptr) continue;
    const auto added = static_cast<size_t>(
        std::snprintf(text + length, kMostTextBytes - length, "%s\t%s\t%s\t%d\n", signature.value,
                      name.value, file.value == nullptr ? "" : file.value, line_of(frames[index])));
    if (added >= kMostTextBytes - length) break;
    length += added;
  }
  if (text == nullptr) return nullptr;
  text[length] = '\0';
  auto* shorter = static_cast<char*>(std::realloc(text, length + 1));
  return shorter == nullptr ? text : shorter;
}

// Null once the class has used up its share of stacks, which keeps the table half empty.
Stack* current_stack(JNIEnv* jni, WatchedClass& watched) {
  std::array<jvmtiFrameInfo, kMostFrames> frames{};
  jint count = 0;
  if (tool->GetStackTrace(nullptr, 0, kMostFrames, frames.data(), &count) != JVMTI_ERROR_NONE)
    return nullptr;
  constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
  uint64_t hash = 0;
  for (size_t index = 0; index < static_cast<size_t>(count); ++index) {
    hash = (hash ^ reinterpret_cast<uintptr_t>(frames[index].method)) * kMultiplier;
    hash = (hash ^ (hash >> 32) ^ static_cast<uint64_t>(frames[index].location)) * kMultiplier;
  }
  hash |= 1;
  for (size_t place = hash >> 32;; ++place) {
    Stack& stack = session->stacks[place % session->stacks.size()];
    uint64_t found = stack.hash;
    if (found == 0) {
      if (watched.stacks++ >= kMostStacks / session->class_count) return nullptr;
      if (stack.hash.compare_exchange_strong(found, hash)) {
        stack.text = text_of(jni, frames.data(), count);
        return &stack;
      }
    }
    if (found == hash) return &stack;
  }
}

// Each class has its own share, so that a common one cannot crowd out a rare one.
void record(JNIEnv* jni, jobject object, jclass type) {
  if (++session->events == kMostEvents)
    tool->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, nullptr);
  Borrowed<char> signature;
  if (tool->GetClassSignature(type, &signature.value, nullptr) != JVMTI_ERROR_NONE) return;
  WatchedClass* end = session->classes.data() + session->class_count;
  WatchedClass* watched = std::find_if(session->classes.data(), end, [&](const WatchedClass& each) {
    return std::strncmp(signature.value, each.prefix.data(), std::strlen(each.prefix.data())) == 0;
  });
  if (watched == end || watched->objects++ >= kMostObjects / session->class_count) return;
  if (Stack* stack = current_stack(jni, *watched))
    session->records[session->record_count++] = {jni->NewWeakGlobalRef(object), stack};
}

void JNICALL on_allocation(jvmtiEnv* /*tool*/, JNIEnv* jni, jthread /*thread*/, jobject object,
                           jclass type, jlong /*size*/) {
  ++threads_inside;
  if (is_watching && jni->ExceptionCheck() == JNI_FALSE) record(jni, object, type);
  --threads_inside;
}

// Returns false if a thread stays inside, as one that a debugger has suspended does.
bool pause_watching() {
  constexpr int kMostMilliseconds = 5000;
  is_watching = false;
  for (int waited = 0; threads_inside > 0 && waited < kMostMilliseconds; ++waited) usleep(1000);
  return threads_inside == 0;
}

jvmtiCapabilities needed_capabilities() {
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_sampled_object_alloc_events = 1;
  capabilities.can_get_line_numbers = 1;
  capabilities.can_get_source_file_name = 1;
  return capabilities;
}

bool read_classes(const char* path) {
  FILE* file = std::fopen(path, "re");
  if (file == nullptr) return false;
  for (size_t& count = session->class_count; count < kMostClasses; ++count) {
    std::array<char, 512>& prefix = session->classes[count].prefix;
    if (std::fgets(prefix.data(), static_cast<int>(prefix.size()), file) == nullptr) break;
    prefix[std::strcspn(prefix.data(), "\n")] = '\0';
  }
  return std::fclose(file) == 0 && session->class_count > 0;
}

// Only one agent can have these events, so a profiler that has them is never disturbed.
bool start(JavaVM* jvm, const char* path) {
  const jvmtiCapabilities capabilities = needed_capabilities();
  if (session != nullptr ||
      (tool == nullptr &&
       jvm->GetEnv(reinterpret_cast<void**>(&tool), JVMTI_VERSION_11) != JNI_OK) ||
      tool->AddCapabilities(&capabilities) != JVMTI_ERROR_NONE)
    return false;
  session = static_cast<Session*>(std::calloc(1, sizeof(Session)));
  jvmtiEventCallbacks callbacks{};
  callbacks.SampledObjectAlloc = on_allocation;
  is_watching = session != nullptr && read_classes(path) &&
                tool->SetEventCallbacks(&callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
                tool->SetHeapSamplingInterval(0) == JVMTI_ERROR_NONE &&
                tool->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC,
                                               nullptr) == JVMTI_ERROR_NONE;
  return is_watching;
}

// Each function of JNI that makes an object returns null if it has thrown.
jobjectArray testimony_of_survivors(JNIEnv* jni) {
  jclass weak = jni->FindClass("java/lang/ref/WeakReference");
  if (weak == nullptr) return nullptr;
  jmethodID make = jni->GetMethodID(weak, "<init>", "(Ljava/lang/Object;)V");
  Record* end = session->records.data() + session->record_count;
  Record* dead = std::partition(session->records.data(), end, [&](const Record& each) {
    return each.stack->text != nullptr && jni->IsSameObject(each.object, nullptr) == JNI_FALSE;
  });
  const size_t count =
      std::min(static_cast<size_t>(dead - session->records.data()), kMostSurvivors);
  jclass any = make == nullptr ? nullptr : jni->FindClass("java/lang/Object");
  jstring mark = any == nullptr ? nullptr : jni->NewStringUTF("leakloop-witness");
  jobjectArray array =
      mark == nullptr ? nullptr : jni->NewObjectArray(static_cast<jsize>(1 + 2 * count), any, mark);
  for (Stack& stack : session->stacks) stack.place = 0;
  for (size_t index = 0; array != nullptr && index < count; ++index) {
    const auto place = static_cast<jsize>(1 + 2 * index);
    Stack& stack = *session->records[index].stack;
    jobject object = jni->NewLocalRef(session->records[index].object);
    jobject reference = jni->NewObject(weak, make, object);
    if (reference == nullptr) return nullptr;
    jobject text = stack.place == 0 ? jni->NewStringUTF(stack.text)
                                    : jni->GetObjectArrayElement(array, stack.place);
    if (text == nullptr) return nullptr;
    jni->SetObjectArrayElement(array, place, reference);
    jni->SetObjectArrayElement(array, stack.place = place + 1, text);
    for (jobject local : {object, reference, text}) jni->DeleteLocalRef(local);
  }
  return array;
}

bool testify(JNIEnv* jni) {
  constexpr jint kMostLocals = 16;
  if (session == nullptr || !pause_watching() || jni->PushLocalFrame(kMostLocals) != JNI_OK)
    return false;
  jni->DeleteGlobalRef(session->testimony);
  jobject array = testimony_of_survivors(jni);
  jni->ExceptionClear();
  session->testimony = jni->NewGlobalRef(array);
  jni->PopLocalFrame(nullptr);
  is_watching = true;
  return session->testimony != nullptr;
}

bool stop(JNIEnv* jni) {
  if (session == nullptr) return true;
  tool->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, nullptr);
  tool->SetHeapSamplingInterval(kUsualSamplingInterval);
  jni->DeleteGlobalRef(session->testimony);
  session->testimony = nullptr;
  if (!pause_watching()) return false;
  for (size_t index = 0; index < session->record_count; ++index)
    jni->DeleteWeakGlobalRef(session->records[index].object);
  for (const Stack& stack : session->stacks) std::free(stack.text);
  std::free(session);
  session = nullptr;
  const jvmtiCapabilities capabilities = needed_capabilities();
  return tool->RelinquishCapabilities(&capabilities) == JVMTI_ERROR_NONE;
}

}  // namespace

// JVMTI gives the signature.
// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* jvm, char* command, void* /*reserved*/) {
  JNIEnv* jni = nullptr;
  if (command == nullptr || jvm->GetEnv(reinterpret_cast<void**>(&jni), JNI_VERSION_1_8) != JNI_OK)
    return JNI_ERR;
  constexpr const char* kStart = "start:";
  bool has_succeeded = false;
  if (std::strncmp(command, kStart, std::strlen(kStart)) == 0)
    has_succeeded = start(jvm, command + std::strlen(kStart));
  if (std::strcmp(command, "testify") == 0) has_succeeded = testify(jni);
  if (std::strcmp(command, "stop") == 0) has_succeeded = stop(jni);
  return has_succeeded ? JNI_OK : JNI_ERR;
}
