// Streams one file at a time as whole SHA-256 blocks, padding included.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <memory>
#include <string>

#include "batch.hpp"
#include "cursor.hpp"

namespace difftest::detail {

class Lane {
 public:
  /// Null when the lane is idle.
  const Batch::File* file() const { return file_; }
  /// What the file system says: a hint, which decides no byte of the digest by itself.
  std::uint64_t stated_size() const { return stated_size_; }

  State& state() { return state_; }
  const std::uint8_t* data() const { return buffer_->bytes + begin_; }
  std::size_t blocks() const { return (end_ - begin_) / kBlockSize; }

  /// Opens `file`, leaving at least one block ready.
  void start(Batch& batch, const Batch::File& file, Cursor& cursor) {
    batch_ = &batch;
    file_ = &file;
    if (!buffer_) buffer_.reset(new Buffer);
    name_ = batch.name_of(file);
    const int directory = cursor.seek(batch.directory_of(file));
    source_ = open_at(directory, name_.c_str(), O_NOFOLLOW);
    struct stat status;
    if (!source_) {
      const int error = errno;
      const bool exists = ::fstatat(directory, name_.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
      fail_to("open", exists && !S_ISREG(status.st_mode), error);
    }
    if (::fstat(source_.get(), &status) != 0) fail_to("stat");
    if (!S_ISREG(status.st_mode)) fail_to("read", true, S_ISDIR(status.st_mode) ? EISDIR : EINVAL);
    stated_size_ = static_cast<std::uint64_t>(status.st_size);
    state_ = kInitialState;
    length_ = begin_ = end_ = 0;
    refill();
  }

  /// Moves past `count` blocks that are now in the state. After that another block is ready, or
  /// the digest is in the batch and the lane is idle.
  void advance(std::size_t count) {
    begin_ += count * kBlockSize;
    if (blocks() > 0) return;
    if (source_) return refill();
    batch_->set_digest(*file_, state_);
    file_ = nullptr;
  }

  void abandon() {
    source_ = Descriptor();
    file_ = nullptr;
  }

 private:
  // Two of these stay in the second-level cache between the read and the rounds.
  static constexpr std::size_t kReadSize = 64 << 10;

  struct alignas(kBlockSize) Buffer {
    std::uint8_t bytes[kReadSize + kMaxPadding];
  };

  [[noreturn]] void fail_to(const char* operation, bool wrong_type = false, int error = errno) const {
    fail(operation, batch_->directory_of(*file_), name_, wrong_type, error);
  }

  void refill() {
    std::memmove(buffer_->bytes, data(), end_ - begin_);
    end_ -= begin_;
    begin_ = 0;
    while (end_ < kBlockSize) {
      const auto read_more = [this] { return ::read(source_.get(), buffer_->bytes + end_, kReadSize - end_); };
      const ssize_t count = retry_interrupted(read_more);
      if (count < 0) fail_to("read");
      end_ += static_cast<std::size_t>(count);
      length_ += static_cast<std::uint64_t>(count);
      // Neither a short read nor the stated size proves the end (see /proc), but when the two
      // agree, the read that would return nothing is saved.
      if (count == 0 || (end_ < kReadSize && length_ == stated_size_)) {
        end_ += pad(buffer_->bytes + end_, length_);
        source_ = Descriptor();
      }
    }
  }

  Batch* batch_ = nullptr;
  const Batch::File* file_ = nullptr;
  std::string name_;
  Descriptor source_;  // Closed once the padding is in the buffer.
  std::uint64_t stated_size_ = 0, length_ = 0;
  State state_ = kInitialState;
  std::unique_ptr<Buffer> buffer_;
  std::size_t begin_ = 0, end_ = 0;
};

}  // namespace difftest::detail
