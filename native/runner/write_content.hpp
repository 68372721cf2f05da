// Writing a file from runs, each a pattern and how many times it repeats (src/tree/content.ts).
#pragma once

#include "system.hpp"

class ContentWriter {
 public:
  // The file must be empty. If it is to be sparse, blocks of zeros become holes.
  ContentWriter(int file, const std::string& path, bool sparse) : file_(file), path_(path), sparse_(sparse) {}

  void add_run(const std::string& pattern, long long count) {
    long long left = count * static_cast<long long>(pattern.size());
    if (left <= 0) return;
    if (sparse_ && is_zeros(pattern)) {
      size_ += left;
      return;
    }
    if (count == 1) return add_bytes(pattern);
    std::string piece = pattern;
    while (piece.size() < kPieceSize && static_cast<long long>(piece.size()) < left) {
      piece += piece;
    }
    const long long piece_size = piece.size();
    for (; left > 0; left -= piece_size) {
      add_bytes(std::string_view(piece.data(), left < piece_size ? left : piece_size));
    }
  }

  // A hole at the end is not there until the size has been set.
  void finish() const {
    if (sparse_) must(ftruncate(file_, size_), "truncate", path_);
  }

 private:
  static constexpr size_t kBlockSize = 4096;
  static constexpr size_t kPieceSize = 1 << 18;

  static bool is_zeros(std::string_view bytes) { return bytes.find_first_not_of('\0') == std::string_view::npos; }

  void add_bytes(std::string_view bytes) {
    while (!bytes.empty()) {
      const std::string_view part = sparse_ ? bytes.substr(0, kBlockSize - size_ % kBlockSize) : bytes;
      const bool skipped = sparse_ && is_zeros(part);
      const size_t done = skipped ? part.size() : must(pwrite(file_, part.data(), part.size(), size_), "write", path_);
      size_ += done;
      bytes.remove_prefix(done);
    }
  }

  int file_;
  const std::string& path_;
  bool sparse_;
  off_t size_ = 0;
};
