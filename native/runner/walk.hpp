// Walking whatever a tool left. Nothing here follows a symlink.
#pragma once

#include <sys/stat.h>

#include "list.hpp"

// A walk holds one descriptor for each level. Only a runaway tool builds deeper than this.
constexpr size_t kDeepestWalk = 3000;
struct TooDeep {};

// Goes through an entry and all below it, each directory before what it holds:
//
//   for (Walk walk(parent, "tree", Walk::kUnlock); walk.next();) use(walk.path(), walk.info());
//
// An entry that vanishes meanwhile is passed over, since a tool may still be at work.
class Walk {
 public:
  // Where a mode bars the way, it is changed for as long as the walk is there. A running tool could see that.
  static constexpr int kUnlock = 1;
  // Regular files are opened, as directories always are.
  static constexpr int kOpenFiles = 2;

  Walk(int parent, const std::string& name, int options) : top_parent_(parent), options_(options) {
    levels_.emplace_back();
    levels_.back().children.push_back({name, DT_UNKNOWN});
  }

  // Moves to the next entry. False at the end.
  bool next() {
    if (current_.fd >= 0 && S_ISDIR(info_.st_mode)) descend();
    current_ = Opened();
    while (!levels_.empty()) {
      Level& level = levels_.back();
      if (level.visited == level.children.size()) {
        levels_.pop_back();
      } else if (visit(level.children[level.visited++])) {
        return true;
      }
    }
    return false;
  }

  // 0 for the entry at which the walk began.
  size_t depth() const { return levels_.size() - 1; }
  int parent() const { return depth() == 0 ? top_parent_ : levels_.back().directory.fd; }
  const std::string& name() const { return levels_.back().current_name(); }
  const struct stat& info() const { return info_; }
  // Negative unless the entry was opened.
  int fd() const { return current_.fd; }

  // Relative to the entry at which the walk began.
  std::string path() const {
    std::string path;
    for (size_t level = 1; level < levels_.size(); ++level) {
      if (level > 1) path += '/';
      path += levels_[level].current_name();
    }
    return path;
  }

 private:
  // An open entry. If it was unlocked, it gets its mode back when it is closed.
  struct Opened {
    Opened() = default;
    Opened(Opened&& other) noexcept { *this = std::move(other); }
    Opened& operator=(Opened&& other) noexcept {
      std::swap(fd, other.fd);
      std::swap(locked_mode, other.locked_mode);
      return *this;
    }
    ~Opened() {
      if (locked_mode >= 0) fchmod(fd, locked_mode);
    }
    Fd fd;
    int locked_mode = -1;
  };

  struct Level {
    const std::string& current_name() const { return children[visited - 1].name; }
    Opened directory;
    std::vector<Listed> children;
    size_t visited = 0;
  };

  void descend() {
    if (depth() > kDeepestWalk) throw TooDeep{};
    levels_.emplace_back();
    levels_.back().children = list(current_.fd);
    levels_.back().directory = std::move(current_);
  }

  bool is_to_be_opened(unsigned char type) const {
    return type == DT_DIR || (type == DT_REG && (options_ & kOpenFiles));
  }

  // False if the entry is gone.
  bool visit(const Listed& entry) {
    // Trusting the listed type saves looking the name up twice.
    if (is_to_be_opened(entry.type) && open_current(entry.type)) return true;
    if (fstatat(parent(), entry.name.c_str(), &info_, AT_SYMLINK_NOFOLLOW) != 0) return false;
    const unsigned char type = IFTODT(info_.st_mode);
    if (is_to_be_opened(type) && !open_current(type) && (options_ & kUnlock)) unlock_current(type);
    return true;
  }

  bool open_current(unsigned char type) {
    Fd fd = open_quietly(parent(), name(), type == DT_DIR ? O_DIRECTORY : 0);
    if (fd < 0 && errno == EMFILE) throw TooDeep{};
    if (fd < 0) return false;
    // Asking for "." also proves that the directory can be searched.
    const int result = type == DT_DIR ? fstatat(fd, ".", &info_, 0) : fstat(fd, &info_);
    if (result == 0) current_.fd = std::move(fd);
    return result == 0;
  }

  void unlock_current(unsigned char type) {
    const struct stat locked = info_;
    const mode_t mode = locked.st_mode & 07777;
    const mode_t needed = type == DT_DIR ? 0500 : 0400;
    if ((mode & needed) == needed || fchmodat(parent(), name().c_str(), mode | needed, 0) != 0) return;
    if (open_current(type)) {
      current_.locked_mode = mode;
    } else {
      must(fchmodat(parent(), name().c_str(), mode, 0), "chmod", name());
    }
    info_ = locked;
  }

  int top_parent_;
  int options_;
  std::vector<Level> levels_;
  Opened current_;
  struct stat info_ {};
};
