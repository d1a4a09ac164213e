#include "analyzers/hprof/gzip.h"

#include <algorithm>
#include <memory>
#include <vector>

#include <isa-l/igzip_lib.h>

#include "support/error.h"
#include "support/parallel.h"
#include "support/progress.h"

namespace leakloop::hprof {
namespace {

constexpr std::string_view kMagic = "\x1F\x8B\x08";
constexpr size_t kBufferBytes = size_t{2} << 20;  // Holds one of HotSpot's members whole.
constexpr size_t kMembersPerThread = 4;
constexpr size_t kMostExpansion = 500;
constexpr size_t kAlwaysAllowedBytes = size_t{1} << 30;
constexpr size_t kMostInflatedBytes = size_t{256} << 30;

// Inflates one member, a buffer at a time.
class MemberReader {
 public:
  MemberReader() : state_(std::make_unique<inflate_state>()), buffer_(kBufferBytes, '\0') {}

  void start(std::string_view file, size_t offset) {
    isal_inflate_init(state_.get());
    state_->crc_flag = ISAL_GZIP;
    file_ = file;
    start_ = position_ = offset;
    failed_ = false;
    read_more();
  }

  void read_more() {
    // The input is offered in pieces, since its length field has 32 bits.
    const auto offered = static_cast<uint32_t>(std::min(file_.size() - position_, size_t{1} << 30));
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the library only reads it.
    state_->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(file_.data() + position_));
    state_->avail_in = offered;
    state_->next_out = reinterpret_cast<uint8_t*>(buffer_.data());
    state_->avail_out = kBufferBytes;
    const int status = isal_inflate(state_.get());
    position_ += offered - state_->avail_in;
    const bool stuck = state_->avail_in == offered && output().empty();
    failed_ = status != ISAL_DECOMP_OK || (stuck && !finished());
  }

  std::string_view output() const { return {buffer_.data(), kBufferBytes - state_->avail_out}; }
  bool finished() const { return !failed_ && state_->block_state == ISAL_BLOCK_FINISH; }
  bool failed() const { return failed_; }
  size_t start_offset() const { return start_; }
  size_t position() const { return position_; }

 private:
  std::unique_ptr<inflate_state> state_;
  std::string buffer_;
  std::string_view file_;
  size_t start_ = 0;
  size_t position_ = 0;
  bool failed_ = false;
};

// No header says where the next member starts, so these are guesses: wrong ones go unused.
std::vector<size_t> guess_member_starts(std::string_view file, size_t from, size_t count) {
  const std::string_view nearby = file.substr(0, from + count * kBufferBytes);
  std::vector<size_t> starts{from};
  while (starts.size() < count) {
    const size_t next = nearby.find(kMagic, starts.back() + 1);
    if (next == std::string_view::npos) break;
    starts.push_back(next);
  }
  return starts;
}

class Inflater {
 public:
  Inflater(std::string_view file, void (*check_start)(std::string_view))
      : file_(file), check_start_(check_start), readers_(thread_count() * kMembersPerThread) {}

  Inflated run() {
    // As with gzip itself, padding after the last member is ignored.
    while (damage_.empty() && is_gzip(file_.substr(position_))) {
      const std::vector<size_t> starts = guess_member_starts(file_, position_, readers_.size());
      parallel_for(starts.size(), [&](size_t i) { readers_[i].start(file_, starts[i]); });
      for (size_t i = 0; i < starts.size() && damage_.empty(); ++i) {
        if (readers_[i].start_offset() == position_) drain(readers_[i]);
      }
    }
    return {map_for_reading(output_), damage_};
  }

 private:
  void drain(MemberReader& reader) {
    for (append(reader); !reader.finished() && !reader.failed(); append(reader)) {
      reader.read_more();
      report_progress("inflating", reader.position(), file_.size());
    }
    position_ = reader.position();
    report_progress("inflating", position_, file_.size());
    if (reader.failed()) {
      damage_ = fmt::format("at offset {}: the gzip data is cut short or corrupt", position_);
    }
  }

  void append(const MemberReader& reader) {
    const std::string_view bytes = reader.output();
    if (written_ == 0 && !bytes.empty()) check_start_(bytes);
    written_ += bytes.size();
    if (written_ > kMostInflatedBytes) throw InputError("inflates to more than 256 GiB");
    if (written_ > std::max(kAlwaysAllowedBytes, kMostExpansion * reader.position())) {
      throw InputError("inflates to over {} times its size, as no heap dump does", kMostExpansion);
    }
    write_all(output_, bytes, "the inflated dump to $TMPDIR");
  }

  std::string_view file_;
  void (*check_start_)(std::string_view);
  std::vector<MemberReader> readers_;
  Descriptor output_ = open_scratch_file();
  size_t position_ = 0;
  size_t written_ = 0;
  std::string damage_;
};

}  // namespace

bool is_gzip(std::string_view bytes) { return bytes.starts_with(kMagic); }

Inflated inflate(std::string_view compressed, void (*check_start)(std::string_view)) {
  return Inflater(compressed, check_start).run();
}

}  // namespace leakloop::hprof
