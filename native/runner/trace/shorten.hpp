// Making a read, a write or a copy move less than it would have, by asking the kernel for less.
#pragma once

#include <cstdlib>

#include "place.hpp"

// What /proc tells of a descriptor.
struct OpenFile {
  OpenFile(pid_t tid, int descriptor) {
    const std::string text = read_proc_file(tid, "fdinfo/" + decimal(descriptor));
    std::sscanf(text.c_str(), "pos: %lld flags: %o", &position, &flags);
  }
  long long position = 0;
  unsigned flags = 0;
};

class Shortening {
 public:
  // Halves the call that the thread is about to make. False if it cannot be made shorter.
  bool begin(Thread& thread, const Syscall& call) {
    const Shape shape = shape_of(call);
    if (shape.count == kNone || uses_direct_io(thread, call.target) || uses_direct_io(thread, call.source)) {
      return false;
    }
    count_index_ = shape.count;
    old_count_ = thread.argument(shape.count);
    const std::vector<iovec> vectors = shape.is_vectored ? read_vectors(thread) : std::vector<iovec>();
    uint64_t whole = shape.is_vectored ? 0 : old_count_;
    for (const iovec& vector : vectors) {
      whole += vector.iov_len;
    }
    if (whole > kLargestTransfer) whole = kLargestTransfer;
    if (call.kind != Kind::kWrite) {
      const uint64_t left = left_in_source(thread, call, shape);
      if (whole > left) whole = left;
    }
    if (whole < 2) return false;
    part_ = (whole + 1) / 2;
    if (shape.is_vectored) return cut_vectors(thread, vectors);
    thread.set_argument(count_index_, part_);
    return true;
  }

  // Puts back what `begin` changed, as the program may use it again. True if the call was really cut short.
  bool end(Thread& thread) const {
    thread.set_argument(count_index_, old_count_);
    if (length_address_ != 0) thread.write_word(length_address_, old_length_);
    return thread.result() == static_cast<long>(part_);
  }

 private:
  // The kernel's own limits on one call.
  static constexpr uint64_t kLargestTransfer = 0x7ffff000;
  static constexpr uint64_t kMostVectors = 1024;

  // Which arguments say how much to move, and from where in the source. A copy has a pointer to its offset.
  struct Shape {
    int count = kNone;
    int offset = kNone;
    // The count is that of the vectors in the second argument.
    bool is_vectored = false;
  };

  static Shape shape_of(const Syscall& call) {
    const std::string_view name = call.name;
    if (name == "read" || name == "write") return {2};
    if (name == "pread64" || name == "pwrite64") return {2, 3};
    if (name == "readv" || name == "writev") return {2, kNone, true};
    if (name == "preadv" || name == "preadv2" || name == "pwritev" || name == "pwritev2") return {2, 3, true};
    if (name == "sendfile") return {3, 2};
    if (name == "copy_file_range" || name == "splice") return {4, 1};
    return {};
  }

  // The kernel would refuse a count that is not a multiple of the block size.
  static bool uses_direct_io(const Thread& thread, const Operand& operand) {
    return operand.exists() && (OpenFile(thread.tid(), thread.argument(operand.descriptor)).flags & O_DIRECT);
  }

  std::vector<iovec> read_vectors(const Thread& thread) const {
    if (old_count_ > kMostVectors) return {};
    std::vector<iovec> vectors(old_count_);
    if (!thread.read(thread.argument(1), vectors.data(), vectors.size() * sizeof(iovec))) return {};
    return vectors;
  }

  // 0 unless the source is a regular file: what a pipe would have given cannot be known.
  static uint64_t left_in_source(const Thread& thread, const Syscall& call, const Shape& shape) {
    const bool is_copy = call.kind == Kind::kCopy;
    const int descriptor = thread.argument(is_copy ? call.source.descriptor : call.target.descriptor);
    const Place source = place_behind(descriptor_link(thread.tid(), descriptor));
    if (!source.is(S_IFREG)) return 0;
    // -1 means the descriptor's own position, as it does to preadv2.
    long long offset = -1;
    if (shape.offset != kNone) {
      const uint64_t given = thread.argument(shape.offset);
      if (!is_copy) offset = given;
      if (is_copy && given != 0) thread.read(given, &offset, sizeof offset);
    }
    if (offset < 0) offset = OpenFile(thread.tid(), descriptor).position;
    return offset < source.info.st_size ? source.info.st_size - offset : 0;
  }

  // Cuts the vector in which the part ends, and leaves out those after it.
  bool cut_vectors(Thread& thread, const std::vector<iovec>& vectors) {
    size_t last = 0;
    uint64_t left = part_;
    while (vectors[last].iov_len < left) {
      left -= vectors[last++].iov_len;
    }
    old_length_ = vectors[last].iov_len;
    length_address_ = thread.argument(1) + last * sizeof(iovec) + offsetof(iovec, iov_len);
    if (!thread.write_word(length_address_, left)) return false;
    thread.set_argument(count_index_, last + 1);
    return true;
  }

  uint64_t part_ = 0;
  int count_index_ = 0;
  uint64_t old_count_ = 0;
  uint64_t length_address_ = 0;
  uint64_t old_length_ = 0;
};
