// The entries of one directory, in the order of the digest.
#pragma once

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "descriptor.hpp"

namespace difftest::detail {

enum class Type : std::uint8_t { file, symlink, directory, special };

/// Where the types of entries come from: `d_type` is free but can be wrong, `lstat` is a call each.
enum class TypeSource { listing, lstat };

class Listing {
 public:
  struct Entry {
    const char* bytes;
    std::uint32_t size;
    Type type;

    /// The name, with a slash after it for a directory. Walking in the order of these keys meets
    /// whole paths in byte order: `a.b`, then `a/b`, then `a0`.
    std::string_view key() const { return {bytes, size}; }
  };

  /// Reads the open `directory`, leaving out special files. `path` is for errors.
  Listing(Descriptor directory, std::string_view path, TypeSource source) {
    const int fd = directory.get();
    struct stat status;
    // Looking up "." needs the search permission, which listing does not.
    if (::fstatat(fd, ".", &status, 0) != 0) fail("search", path, "");

    const std::unique_ptr<DIR, CloseStream> stream(::fdopendir(fd));
    if (!stream) fail("list", path, "");
    directory.release();
    for (;;) {
      errno = 0;
      const dirent* entry = ::readdir(stream.get());
      if (!entry) break;
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      const Type type = type_of(*entry, fd, path, source);
      if (type != Type::special) add(name, type);
    }
    if (errno != 0) fail("list", path, "");
    std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) { return a.key() < b.key(); });
  }

  /// Null after the last.
  const Entry* next() { return next_ < entries_.size() ? &entries_[next_++] : nullptr; }

 private:
  struct CloseStream {
    void operator()(DIR* stream) const { ::closedir(stream); }
  };

  // A claim to be a file, symlink or directory is tested when the entry is used. A special file is
  // never used, so that claim is tested here.
  static Type type_of(const dirent& entry, int directory, std::string_view path, [[maybe_unused]] TypeSource source) {
#ifdef DT_REG
    if (source == TypeSource::listing) {
      if (entry.d_type == DT_REG) return Type::file;
      if (entry.d_type == DT_LNK) return Type::symlink;
      if (entry.d_type == DT_DIR) return Type::directory;
    }
#endif
    struct stat status;
    if (::fstatat(directory, entry.d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) fail("stat", path, entry.d_name);
    if (S_ISREG(status.st_mode)) return Type::file;
    if (S_ISLNK(status.st_mode)) return Type::symlink;
    return S_ISDIR(status.st_mode) ? Type::directory : Type::special;
  }

  // Names are packed into chunks that never move, so a huge directory costs little more than its names.
  void add(std::string_view name, Type type) {
    const std::size_t size = name.size() + (type == Type::directory);
    if (size > room_) {
      room_ = size + (std::size_t{64} << std::min<std::size_t>(2 * chunks_.size(), 14));
      chunks_.push_back(std::unique_ptr<char[]>(new char[room_]));
      free_ = chunks_.back().get();
    }
    std::memcpy(free_, name.data(), name.size());
    if (type == Type::directory) free_[name.size()] = '/';
    entries_.push_back({free_, static_cast<std::uint32_t>(size), type});
    free_ += size;
    room_ -= size;
  }

  std::vector<Entry> entries_;
  std::size_t next_ = 0;
  std::vector<std::unique_ptr<char[]>> chunks_;
  char* free_ = nullptr;
  std::size_t room_ = 0;
};

}  // namespace difftest::detail
