// The unit of work: consecutive records of the digest, with a gap for each file's own digest.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "sha256_format.hpp"

namespace difftest::detail {

/// Filled by one thread, then read by any number: each claims files and writes only their gaps.
class Batch {
 public:
  struct File {
    std::size_t path, name, name_end;  // Offsets into the records.
  };

  void add_file(std::string_view directory, std::string_view name) {
    const std::size_t path = records_.append("F:").size();
    files_.push_back({path, path + directory.size(), path + directory.size() + name.size()});
    records_.append(directory).append(name).append(1, ':').append(kHexSize + 1, '\0');
  }

  void add_symlink(std::string_view directory, std::string_view name, std::string_view target) {
    records_ += "L:";
    // A target may hold colons, so the first bare one has to be the end of the path.
    for (const std::string_view part : {directory, name}) {
      for (const char byte : part) {
        if (byte == ':' || byte == '\\') records_ += '\\';
        records_ += byte;
      }
    }
    records_.append(1, ':').append(target).append(1, '\0');
  }

  bool full() const { return files_.size() >= kMaxFiles || records_.size() >= kMaxBytes; }
  std::string_view records() const { return records_; }

  /// A file that no other caller gets, or null. Files are handed out in order.
  const File* claim() {
    const std::size_t index = next_.fetch_add(1, std::memory_order_relaxed);
    return index < files_.size() ? &files_[index] : nullptr;
  }

  std::size_t unclaimed() const {
    return files_.size() - std::min(files_.size(), next_.load(std::memory_order_relaxed));
  }

  std::string_view directory_of(const File& file) const { return records().substr(file.path, file.name - file.path); }
  std::string_view name_of(const File& file) const { return records().substr(file.name, file.name_end - file.name); }

  void set_digest(const File& file, const State& state) {
    const auto digest = digest_of(state);
    write_hex(digest.data(), digest.size(), &records_[file.name_end + 1]);
  }

  /// Notes the exception in flight against `file`, or against the end of the batch for null. The
  /// earliest in path order is kept, so that the error reported does not depend on timing.
  /// Calls must not overlap.
  void note_failure(const File* file) {
    const std::size_t position = file ? file->path : records_.size();
    if (file) next_.store(files_.size(), std::memory_order_relaxed);
    if (failure_ && failure_position_ <= position) return;
    failure_ = std::current_exception();
    failure_position_ = position;
  }

  const std::exception_ptr& failure() const { return failure_; }

 private:
  static constexpr std::size_t kMaxFiles = 256;
  static constexpr std::size_t kMaxBytes = 48 << 10;

  std::string records_;
  std::vector<File> files_;
  std::atomic<std::size_t> next_{0};
  std::exception_ptr failure_;
  std::size_t failure_position_ = 0;
};

}  // namespace difftest::detail
