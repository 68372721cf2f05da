// Walks the tree in the order of the digest, a batch at a time.
#pragma once

#include <string>
#include <vector>

#include "batch.hpp"
#include "cursor.hpp"
#include "listing.hpp"

namespace difftest::detail {

/// Keeps only the listings from the root down to its place, and keeps them on the heap.
class Walker {
 public:
  /// Besides those for its cursor's ancestors.
  static constexpr unsigned kDescriptors = 2;

  Walker(int root, TypeSource source, unsigned ancestors) : source_(source), cursor_(root, ancestors) {
    Descriptor directory = open_at(root, ".", O_DIRECTORY);
    if (!directory) fail("search", "", "");
    levels_.push_back({Listing(std::move(directory), "", source_), 0});
  }

  /// Adds the next records until `batch` is full. Returns false when the tree has no more.
  bool fill(Batch& batch) {
    while (!levels_.empty() && !batch.full()) {
      Level& level = levels_.back();
      path_.resize(level.path_size);
      const Listing::Entry* entry = level.listing.next();
      if (!entry) {
        levels_.pop_back();
      } else if (entry->type == Type::file) {
        batch.add_file(path_, entry->key());
      } else if (entry->type == Type::symlink) {
        batch.add_symlink(path_, entry->key(), read_target(std::string(entry->key())));
      } else {
        enter(std::string(entry->bytes, entry->size - 1));
      }
    }
    return !levels_.empty();
  }

 private:
  struct Level {
    Listing listing;
    std::size_t path_size;
  };

  int here() { return cursor_.seek(path_); }

  void enter(const std::string& name) {
    Descriptor directory = open_directory(here(), path_, name);
    path_.append(name).append(1, '/');
    levels_.push_back({Listing(std::move(directory), path_, source_), path_.size()});
  }

  std::string_view read_target(const std::string& name) {
    // A target that fills the buffer may have been cut short.
    for (;; target_.resize(2 * target_.size())) {
      const ssize_t size = ::readlinkat(here(), name.c_str(), target_.data(), target_.size());
      if (size < 0) fail("read link", path_, name, errno == EINVAL);
      if (static_cast<std::size_t>(size) < target_.size()) return {target_.data(), static_cast<std::size_t>(size)};
    }
  }

  TypeSource source_;
  Cursor cursor_;
  std::vector<Level> levels_;
  std::string path_;
  std::string target_ = std::string(256, '\0');
};

}  // namespace difftest::detail
