// Landlock does not cover modes, owners, times, attributes or flags. So each call that changes one is
// stopped until the runner has seen where it leads. That stops a careless tool, though not one that races.
#pragma once

#include "place.hpp"

class MetadataGuard {
 public:
  explicit MetadataGuard(std::vector<std::string> writable) : writable_(std::move(writable)) {}

  // Landlock covers truncate only from its third version.
  static bool covers(const Syscall& call) { return call.kind == Kind::kMetadata || call.number == SYS_truncate; }

  // The error that a call must end in, or 0.
  int objection_to(const Thread& thread, const Syscall& call) const {
    if (!covers(call)) return 0;
    const Place target = find_place(thread, call, call.target, follows_link(thread, call, call.target));
    if (target.error != 0) return target.error;
    // Only a generated tree has paths that are too long to be told.
    if (target.is_too_long) return 0;
    // A pipe, say, or a file that has no name any more.
    if (target.path.empty() || target.info.st_nlink == 0) return 0;
    for (const std::string& folder : writable_) {
      if (folder == "/" || is_within(target.path, folder)) return 0;
    }
    return EROFS;
  }

 private:
  std::vector<std::string> writable_;
};
