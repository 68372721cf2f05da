// The one or two folders of a case, and the way to an entry in them.
//
// A path is relative to the first folder, or to the folder of `out` if it begins with a slash.
#pragma once

#include "list.hpp"

struct Folder {
  std::string path;
  Fd fd;
  // It is a tmpfs that holds nothing else.
  bool is_private = false;
};

// `parent` stays open until another path is located.
struct Location {
  int parent;
  std::string name;
};

class Folders {
 public:
  // The first folder, and then that of `out` if it has its own.
  void add(const std::string& path, bool is_private) {
    folders_.push_back({path, Fd(must(open(path.c_str(), kOpenDirectory), "open", path)), is_private});
  }

  const std::vector<Folder>& all() const { return folders_; }
  const Folder& first() const { return folders_.front(); }
  const Folder& holding(const std::string& path) const { return path[0] == '/' ? folders_.back() : first(); }

  // Names the entries at the top of either folder that tools may write to. `tmp` always is one.
  void open_to_tools(std::vector<std::string> names) { open_names_ = std::move(names); }

  bool is_open_to_tools(std::string_view path) const {
    if (path.substr(0, 1) == "/") path.remove_prefix(1);
    for (const std::string& name : open_names_) {
      if (is_within(path, name)) return true;
    }
    return is_within(path, "tmp");
  }

  // Opens a path's parent one name at a time: that reaches past PATH_MAX, and never leaves the folder.
  // The directories of the last path stay open, as the next one is nearly always close by.
  Location locate(const std::string& path) {
    if (path.find('\0') != std::string::npos) fail("open", path, EINVAL);
    int parent = holding(path).fd;
    if (parent != trail_start_) forget_trail();
    trail_start_ = parent;
    std::string_view rest = path;
    if (path[0] == '/') rest.remove_prefix(1);
    for (size_t depth = 0;; ++depth) {
      const std::string_view name = rest.substr(0, rest.find('/'));
      if (name == "..") fail("open", path, EINVAL);
      if (name.size() == rest.size()) return {parent, std::string(name)};
      if (depth == trail_.size() || trail_[depth].name != name) {
        trail_.resize(depth);
        trail_.push_back(enter(parent, std::string(name), path));
      }
      parent = trail_[depth].fd;
      rest.remove_prefix(name.size() + 1);
    }
  }

  // To be called whenever a directory may have been moved or removed.
  void forget_trail() { trail_.clear(); }

 private:
  struct Entered {
    std::string name;
    Fd fd;
  };

  static Entered enter(int parent, std::string name, const std::string& path) {
    Fd directory(must(openat(parent, name.c_str(), O_PATH | kOpenDirectory), "open", path));
    return {std::move(name), std::move(directory)};
  }

  std::vector<Folder> folders_;
  std::vector<std::string> open_names_;
  int trail_start_ = -1;
  std::vector<Entered> trail_;
};
