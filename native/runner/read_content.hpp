// Reading a large file as runs (src/tree/content.ts), so that what repeats costs little to send and to hold.
#pragma once

#include <cstring>

#include "wire.hpp"

// Takes a file's bytes in order. Adds two fields to a reply for each run: a pattern, and how many
// times it repeats. Bytes that do not repeat are a pattern with a count of 1.
class RunFinder {
 public:
  explicit RunFinder(Reply& reply) : reply_(reply) {}

  void add_zeros(long long count) {
    if (count <= 0) return;
    const std::string_view zero("\0", 1);
    if (pattern_ != zero) start_repeat(zero);
    repeated_bytes_ += count;
  }

  void add_bytes(std::string_view bytes) {
    for (;;) {
      bytes.remove_prefix(extend_repeat(bytes));
      if (bytes.empty()) return;
      end_repeat();
      const Repeat next = find_repeat(bytes);
      literal_.append(bytes.substr(0, next.start));
      if (literal_.size() >= kLongestLiteral) send_literal();
      if (next.period == 0) return;
      bytes.remove_prefix(next.start);
      start_repeat(bytes.substr(0, next.period));
    }
  }

  // Returns the number of runs.
  size_t finish() {
    end_repeat();
    send_literal();
    return runs_;
  }

 private:
  static constexpr size_t kLongestPeriod = 8;
  // A repeat is looked for once in this many bytes, and must go on for as many. So one of twice the length is found.
  static constexpr size_t kStride = 256;
  static constexpr size_t kLongestLiteral = 1 << 20;

  struct Repeat {
    size_t start;
    size_t period;
  };

  // The first repeat. If there is none, its start is the end of the bytes and its period is 0.
  static Repeat find_repeat(std::string_view bytes) {
    for (size_t at = 0; at + kStride + kLongestPeriod <= bytes.size(); at += kStride) {
      for (size_t period = 1; period <= kLongestPeriod; ++period) {
        if (std::memcmp(&bytes[at], &bytes[at + period], kStride) != 0) continue;
        size_t start = at;
        while (start > 0 && bytes[start - 1] == bytes[start - 1 + period]) {
          --start;
        }
        return {start, period};
      }
    }
    return {bytes.size(), 0};
  }

  // Takes as many bytes as go on with the current repeat, and returns how many those are.
  size_t extend_repeat(std::string_view bytes) {
    const size_t period = pattern_.size();
    if (period == 0) return 0;
    size_t at = 0;
    while (at < bytes.size() && bytes[at] == pattern_[(repeated_bytes_ + at) % period]) {
      ++at;
      // Once a whole period has matched, the bytes can be compared with themselves, many at a time.
      if (at != period) continue;
      while (at + kStride <= bytes.size() && std::memcmp(&bytes[at], &bytes[at - period], kStride) == 0) {
        at += kStride;
      }
    }
    repeated_bytes_ += at;
    return at;
  }

  void start_repeat(std::string_view pattern) {
    end_repeat();
    send_literal();
    pattern_ = pattern;
  }

  // What is left over of the last period begins the next literal.
  void end_repeat() {
    if (pattern_.empty()) return;
    send(pattern_, repeated_bytes_ / pattern_.size());
    literal_.assign(pattern_, 0, repeated_bytes_ % pattern_.size());
    pattern_.clear();
    repeated_bytes_ = 0;
  }

  void send_literal() {
    if (!literal_.empty()) send(literal_, 1);
    literal_.clear();
  }

  void send(const std::string& pattern, long long count) {
    reply_.add(pattern);
    reply_.add_integer(count);
    ++runs_;
  }

  Reply& reply_;
  size_t runs_ = 0;
  std::string literal_;
  // Empty unless the last bytes were part of a repeat.
  std::string pattern_;
  unsigned long long repeated_bytes_ = 0;
};

// Adds the runs of a file to a reply, and returns their number. Holes are never read.
inline size_t read_runs(int file, off_t size, const std::string& name, Reply& reply) {
  static char block[1 << 18];
  constexpr off_t kBlockSize = sizeof block;
  RunFinder runs(reply);
  off_t at = 0;
  while (at < size) {
    off_t data = lseek(file, at, SEEK_DATA);
    // ENXIO means that only a hole is left. Any other error means that this filesystem cannot tell.
    if (data < 0) data = errno == ENXIO ? size : at;
    runs.add_zeros(data - at);
    at = data;
    off_t hole = lseek(file, at, SEEK_HOLE);
    if (hole <= at || hole > size) hole = size;
    while (at < hole) {
      const off_t wanted = hole - at < kBlockSize ? hole - at : kBlockSize;
      const ssize_t got = must(pread(file, block, wanted, at), "read", name);
      // A tool that is still at work has made the file shorter.
      if (got == 0) return runs.finish();
      runs.add_bytes(std::string_view(block, got));
      at += got;
    }
  }
  return runs.finish();
}
