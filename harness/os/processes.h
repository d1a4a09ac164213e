#pragma once

// Looking into other processes, and signalling them. Each system's folder defines these functions.
// A process may end at any moment, so what can no longer be read comes back empty.

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/model/process_identity.h"
#include "support/file.h"

namespace leakloop {

struct ProcessStatus {
  ProcessIdentity identity;
  std::string name;
  int parent = 0;
  int session = 0;
  int thread_group = 0;
  int inner_pid = 0;  // As the process sees itself, from inside its container.
  uid_t uid = 0;
  gid_t gid = 0;
  bool is_stopped = false;
  bool catches_sigquit = false;
};

// Empty if there is no such process, or it has exited.
std::optional<ProcessStatus> status_of(int pid);
bool is_alive(const ProcessIdentity& process);

// In bytes: what the machine can give to programs without swapping.
int64_t available_memory();

fs::path own_program();
std::vector<int> all_pids();
std::vector<std::string> arguments_of(int pid);
std::vector<std::string> environment_of(int pid);  // As it was at its start.
std::vector<fs::path> open_files_of(int pid);
std::vector<fs::path> mapped_files_of(int pid);
fs::path working_folder_of(int pid);
int64_t thread_count_of(int pid);

// In bytes: what it has in RAM or swapped out, without the files that it has mapped.
int64_t resident_memory_of(int pid);
bool has_thread_named(int pid, std::string_view name);

// The file name under which a process maps a library: "libjvm.so" for "jvm".
std::string shared_library_name(std::string_view stem);

// Where HotSpot puts its attach socket, whatever java.io.tmpdir says.
fs::path temporary_folder_of_jvms();

// Whether the process started with this variable, or inherited it.
bool has_variable(int pid, std::string_view name);

// Where a path of the process's own is found from here.
fs::path path_inside(int pid, const fs::path& path);
bool shares_file_system(int pid);

// Does nothing if the pid now belongs to another process.
void send_signal(const ProcessIdentity& process, int signal);

// Asks the processes that `is_ours` picks to end, and kills those that do not.
void end_processes(const std::function<bool(const ProcessStatus&)>& is_ours);

// While one exists, root acts as the given user. It does nothing for anybody else.
class ActingAs {
 public:
  ActingAs(uid_t uid, gid_t gid);
  ActingAs(const ActingAs&) = delete;
  ActingAs& operator=(const ActingAs&) = delete;
  ~ActingAs();

 private:
  std::optional<gid_t> own_group_;
};

}  // namespace leakloop
