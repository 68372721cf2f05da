// The extended attribute and the access control list that a tree's file can have.
//
// A filesystem without them is no error here: difftest reads them back to find out.
#pragma once

#include <endian.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "folders.hpp"

constexpr const char* kUserAttribute = "user.difftest";
constexpr const char* kAclAttribute = "system.posix_acl_access";

// An empty value removes the attribute. The entry is not opened, since its mode may forbid that.
inline void set_attribute(const Location& entry, const std::string& path, const char* attribute,
                          std::string_view value) {
  must(fchdir(entry.parent), "enter the parent of", path);
  const char* name = entry.name.c_str();
  const int result =
      value.empty() ? lremovexattr(name, attribute) : lsetxattr(name, attribute, value.data(), value.size(), 0);
  if (result != 0 && errno != ENOTSUP && errno != ENODATA) fail("setxattr", path, errno);
}

// An ACL, as the kernel stores it, that says what the mode says and also lets this user read by name.
inline std::string acl_for(mode_t mode) {
  enum Tag : uint16_t { kOwner = 1, kNamedUser = 2, kGroup = 4, kMask = 16, kOthers = 32 };
  struct Rule {
    Rule(Tag tag, mode_t rights, uint32_t id = UINT32_MAX)
        : tag(htole16(tag)), rights(htole16(rights & 7)), id(htole32(id)) {}
    uint16_t tag;
    uint16_t rights;
    uint32_t id;
  };
  const struct {
    uint32_t version;
    Rule rules[5];
  } acl{htole32(2),
        {{kOwner, mode >> 6},
         {kNamedUser, S_IROTH, geteuid()},
         {kGroup, mode >> 3},
         {kMask, mode >> 3},
         {kOthers, mode}}};
  return std::string(reinterpret_cast<const char*>(&acl), sizeof acl);
}

struct Attributes {
  std::string user_value;
  bool has_acl = false;
};

inline Attributes read_attributes(int file) {
  // Nearly every file has none, and one call shows that.
  if (flistxattr(file, nullptr, 0) <= 0) return {};
  static char value[1 << 16];
  const ssize_t size = fgetxattr(file, kUserAttribute, value, sizeof value);
  return {std::string(value, size < 0 ? 0 : size), fgetxattr(file, kAclAttribute, nullptr, 0) > 0};
}
