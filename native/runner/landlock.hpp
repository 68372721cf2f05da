// Confinement by Landlock, for machines that allow no user namespaces. A MetadataGuard covers what it does not.
#pragma once

#include "trace/guard.hpp"

class Landlock {
 public:
  // Makes rules that let a process write below these paths alone and, from the sixth version, signal only its own.
  explicit Landlock(const std::vector<std::string>& writable) : guard_(writable) {
    constexpr int kAskForVersion = 1;
    const long version = must(syscall(kCreateRuleset, nullptr, 0L, kAskForVersion), "landlock");
    // The first version forbids every move between directories, which correct tools make.
    if (version < 2) fail("landlock", "", ENOSYS);
    rights_on_files_ = kWriteFile | (version >= 3 ? kTruncate : 0);
    all_rights_ = rights_on_files_ | kRemoveAndMake | kRefer;
    const uint64_t handled[3] = {all_rights_, 0, version >= 6 ? kScopeSignals : 0};
    rules_ = Fd(must(syscall(kCreateRuleset, handled, sizeof handled, 0), "landlock"));
    for (const std::string& path : writable) {
      allow(path.c_str());
    }
    for (const char* device : {"/dev/null", "/dev/zero", "/dev/full"}) {
      allow(device);
    }
  }

  bool restrict_self() const { return syscall(kRestrictSelf, static_cast<int>(rules_), 0) == 0; }

  const MetadataGuard& guard() const { return guard_; }

 private:
  // From the kernel's ABI, which older system headers lack.
  static constexpr long kCreateRuleset = 444;
  static constexpr long kAddRule = 445;
  static constexpr long kRestrictSelf = 446;
  static constexpr uint64_t kWriteFile = 1 << 1;
  static constexpr uint64_t kRemoveAndMake = 0x1ff0;
  static constexpr uint64_t kRefer = 1 << 13;
  static constexpr uint64_t kTruncate = 1 << 14;
  static constexpr uint64_t kScopeSignals = 1 << 1;
  static constexpr int kRuleOnPath = 1;
  struct __attribute__((packed)) PathRule {
    uint64_t allowed;
    int32_t fd;
  };

  void allow(const char* path) {
    const Fd place(open(path, O_PATH | O_CLOEXEC));
    struct stat info;
    if (fstat(place, &info) != 0) return;
    const PathRule rule{S_ISDIR(info.st_mode) ? all_rights_ : rights_on_files_, place};
    must(syscall(kAddRule, static_cast<int>(rules_), kRuleOnPath, &rule, 0), "landlock", path);
  }

  MetadataGuard guard_;
  Fd rules_;
  uint64_t rights_on_files_ = 0;
  uint64_t all_rights_ = 0;
};
