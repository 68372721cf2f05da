// The folders of one case: writing trees into them, and reading back what is there.
#pragma once

#include <sys/statvfs.h>
#include <sys/xattr.h>

#include <algorithm>
#include <climits>

#include "walk.hpp"
#include "watch.hpp"
#include "wire.hpp"

class Disk {
 public:
  // A path is relative to `folder`, or to `out_folder` if it begins with a slash. They may be one and the same.
  Disk(const std::string& folder, const std::string& out_folder)
      : folder_(must(open(folder.c_str(), kOpenDirectory), "open", folder)),
        out_folder_(out_folder == folder ? -1 : must(open(out_folder.c_str(), kOpenDirectory), "open", out_folder)) {
    for (const int area : areas())
      watch_.add_case_folder(area);
  }

  void step(const Message& request) {
    const std::string &op = request[0], &path = request[1];
    if (op == "clear") return clear(kShelf);
    if (op == "link" || op == "rename") return relink(op, path, request[2]);
    const auto [parent, name] = locate(path);
    const char* leaf = name.c_str();
    if (op == "write")
      write_file(parent, leaf, path, request[2], request[3] == "sparse");
    else if (op == "mkdir")
      must(mkdirat(parent, leaf, 0755), "mkdir", path), watch(parent, leaf, path);
    else if (op == "symlink")
      must(symlinkat(request[2].c_str(), parent, leaf), "symlink", path);
    else if (op == "fifo" || op == "socket")
      must(mknodat(parent, leaf, (op == "fifo" ? S_IFIFO : S_IFSOCK) | 0644, 0), "mknod", path);
    else if (op == "chmod")
      change_mode(parent, leaf, path, number(request[2]));
    else if (op == "xattr")
      set_attribute(parent, leaf, path, request[2]);
    else if (op == "touch" || op == "touch-all")
      touch(parent, {name, op == "touch" ? DT_REG : DT_DIR}, {{number(request[3]), 0}, {number(request[2]), 0}});
    else if (op == "remove")
      remove_entry(parent, name, false), forget();
    else
      throw Failure{op, path, EINVAL};
  }

  // Seven fields for the entry at `path` and for each below it, in listing order.
  void scan(const std::string& path, Message& reply) {
    const auto [top, top_name] = locate(path);
    walk(top, top_name, [&](int parent, const std::string& name, const std::string& below, const struct stat& info) {
      if (top_name == "." && below == kShelf) return false;
      std::string bytes, attribute;
      if (S_ISLNK(info.st_mode)) {
        bytes.resize(PATH_MAX);
        bytes.resize(must(readlinkat(parent, name.c_str(), bytes.data(), bytes.size()), "readlink", below));
      } else if (S_ISREG(info.st_mode)) {
        const Unlocked unlocked(parent, name, info.st_mode);
        const Fd file(must(openat(parent, name.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC), "open", below));
        while (bytes.size() < size_t(info.st_size) && read_some(file, bytes)) {
        }
        char value[256];
        attribute.assign(value, std::max<ssize_t>(0, fgetxattr(file, kAttribute, value, sizeof value)));
      }
      reply.insert(reply.end(),
                   {below, std::to_string(info.st_mode), std::to_string(info.st_ino), std::to_string(info.st_mtime),
                    std::to_string(info.st_blocks * 512), std::move(bytes), attribute});
      return true;
    });
  }

  bool take_changes() { return watch_.take(); }

  // The bytes in the folders that are open to tools, or in all, with a block charged for each entry.
  long long measure(bool all) {
    long long bytes = 0;
    const auto add = [&](int, const std::string&, const std::string&, const struct stat& info) {
      return bytes += 4096 + std::max<long long>(info.st_size, info.st_blocks * 512), true;
    };
    try {
      for (const int area : areas())
        for (const Listed& top : relist(area))
          if (all ? top.name != kShelf : is_open_to_tools(top.name.c_str())) walk(area, top.name, add);
    } catch (const TooDeep&) {
      return LLONG_MAX;
    }
    return bytes;
  }

  // Undoes what a tool did to the folders themselves, and gives the next one an empty temporary folder.
  // They are closed to other users, since a case may be a copy of private files, or hold a setuid one.
  void tidy() {
    forget();
    for (const int area : areas())
      fchmod(area, 0700);
    remove_entry(folder_, "tmp", true);
    must(mkdirat(folder_, "tmp", 0755), "mkdir", "tmp");
  }

  void clear(const std::string& spared) {
    tidy();
    for (const int area : areas())
      for (const Listed& top : relist(area))
        if (area != folder_ || (top.name != "tmp" && top.name != spared))
          remove_entry(area, top.name, top.type == DT_DIR);
  }

  long long free_bytes() const {
    long long least = LLONG_MAX;
    for (const int area : areas()) {
      struct statvfs info;
      if (fstatvfs(area, &info) != 0 || info.f_blocks == 0) continue;
      least = std::min<long long>(least, info.f_files && !info.f_favail ? 0 : info.f_bavail * info.f_frsize);
    }
    return least;
  }

 private:
  static constexpr const char* kAttribute = "user.difftest";
  // Where difftest keeps the trees of earlier cases for an oracle. It is no part of the present case.
  static constexpr const char* kShelf = "shelf";

  std::vector<int> areas() const {
    return out_folder_ < 0 ? std::vector<int>{folder_} : std::vector<int>{folder_, out_folder_};
  }

  static std::vector<Listed> relist(int area) { return lseek(area, 0, SEEK_SET), list(area); }

  void watch(int parent, const char* name, const std::string& path) {
    const std::string top = path.substr(path[0] == '/', path.find('/', 1) - (path[0] == '/'));
    if (top != kShelf && !is_open_to_tools(top.c_str())) watch_.add(parent, name);
  }

  // Opens a path's parent one name at a time: that reaches past PATH_MAX, and never goes through a symlink.
  // The directories of the last path stay open, as the next one is nearly always close by.
  std::pair<int, std::string> locate(const std::string& path) {
    const bool out = path[0] == '/';
    const int area = out && out_folder_ >= 0 ? out_folder_ : folder_;
    if (area != std::exchange(trail_area_, area)) forget();
    size_t depth = 0, start = out;
    for (size_t end; (end = path.find('/', start)) != std::string::npos; start = end + 1, ++depth) {
      if (depth < trail_.size() && path.compare(start, end - start, trail_[depth].first) == 0) continue;
      trail_.resize(depth);
      std::string name = path.substr(start, end - start);
      const int parent = depth ? trail_.back().second : area;
      Fd directory(must(openat(parent, name.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), "open", path));
      trail_.emplace_back(std::move(name), std::move(directory));
    }
    return {depth ? int(trail_[depth - 1].second) : area, path.substr(start)};
  }

  void forget() { trail_.clear(); }

  void relink(const std::string& op, const std::string& path, const std::string& from) {
    const auto [from_parent, from_name] = locate(from);
    const Fd kept(must(fcntl(from_parent, F_DUPFD_CLOEXEC, 0), "dup", from));
    const auto [parent, name] = locate(path);
    if (op == "link")
      must(linkat(kept, from_name.c_str(), parent, name.c_str(), 0), "link", path);
    else
      must(renameat(kept, from_name.c_str(), parent, name.c_str()), "rename", path), forget();
  }

  static void write_file(int parent, const char* name, const std::string& path, const std::string& data, bool sparse) {
    const Fd file(
        must(openat(parent, name, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644), "create", path));
    if (!sparse) return write_all(file, data.data(), data.size(), path);
    must(ftruncate(file, data.size()), "truncate", path);
    for (size_t at = data.find_first_not_of('\0'); at != std::string::npos;
         at = data.find_first_not_of('\0', at + 4096)) {
      at -= at % 4096;
      must(lseek(file, at, SEEK_SET), "seek", path);
      write_all(file, data.data() + at, std::min<size_t>(4096, data.size() - at), path);
    }
  }

  static void change_mode(int parent, const char* name, const std::string& path, mode_t mode) {
    struct stat info;
    must(fstatat(parent, name, &info, AT_SYMLINK_NOFOLLOW), "stat", path);
    if (S_ISLNK(info.st_mode)) throw Failure{"chmod", path, ELOOP};
    must(fchmodat(parent, name, mode, 0), "chmod", path);
  }

  // An empty value removes it. A filesystem without attributes is no error here: difftest reads them back to find out.
  static void set_attribute(int parent, const char* name, const std::string& path, const std::string& value) {
    const Fd file(must(openat(parent, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC), "open", path));
    const int result =
        value.empty() ? fremovexattr(file, kAttribute) : fsetxattr(file, kAttribute, value.data(), value.size(), 0);
    if (result != 0 && errno != ENOTSUP && errno != ENODATA) throw Failure{"setxattr", path, errno};
  }

  static void touch(int parent, const Listed& entry, const timespec (&times)[2]) {
    must(utimensat(parent, entry.name.c_str(), times, AT_SYMLINK_NOFOLLOW), "set the time of", entry.name);
    if (entry.type != DT_DIR && entry.type != DT_UNKNOWN) return;
    const Fd directory(openat(parent, entry.name.c_str(), kOpenDirectory));
    for (const Listed& child : list(directory))
      touch(directory, child, times);
  }

  Fd folder_, out_folder_;
  Watch watch_;
  int trail_area_ = -1;
  std::vector<std::pair<std::string, Fd>> trail_;
};
