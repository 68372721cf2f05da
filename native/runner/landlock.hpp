// Confinement by Landlock, for machines that allow no user namespaces. A MetadataGuard covers what it does not.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <cstdint>
#include <vector>

#include "metadata_guard.hpp"

namespace landlock {

// From the kernel's ABI, which older system headers lack.
constexpr long kCreateRuleset = 444, kAddRule = 445, kRestrictSelf = 446;
constexpr uint64_t kWriteFile = 1 << 1, kRemoveAndMake = 0x1ff0, kRefer = 1 << 13, kTruncate = 1 << 14,
                   kScopeSignals = 1 << 1;

struct __attribute__((packed)) PathRule {
  uint64_t allowed;
  int32_t fd;
};

// Rules that let a process write below these paths alone and, from the sixth version, signal only its own.
inline Fd allow_only(std::vector<std::string> writable) {
  const long version = must(syscall(kCreateRuleset, nullptr, 0, 1), "landlock");
  // The first version forbids every move between directories, which correct tools make.
  if (version < 2) throw Failure{"landlock", "", ENOSYS};
  const uint64_t on_files = kWriteFile | (version >= 3 ? kTruncate : 0), all = on_files | kRemoveAndMake | kRefer;
  const uint64_t handled[3] = {all, 0, version >= 6 ? kScopeSignals : 0};
  Fd rules(must(syscall(kCreateRuleset, handled, sizeof handled, 0), "landlock"));
  writable.insert(writable.end(), {"/dev/null", "/dev/zero", "/dev/full"});
  for (const std::string& path : writable) {
    const Fd place(open(path.c_str(), O_PATH | O_CLOEXEC));
    struct stat info;
    if (fstat(place, &info) != 0) continue;
    const PathRule rule{S_ISDIR(info.st_mode) ? all : on_files, place};
    must(syscall(kAddRule, int(rules), 1, &rule, 0), "landlock", path);
  }
  return rules;
}

struct Confinement {
  explicit Confinement(const std::vector<std::string>& writable) : rules(allow_only(writable)), guard(writable) {}

  bool restrict_self() const { return syscall(kRestrictSelf, int(rules), 0) == 0 && guard.restrict_self(); }

  Fd rules;
  MetadataGuard guard;
};

}  // namespace landlock
