// Notices when a tool touches what the runner wrote. Asking the kernel costs far less than looking before and after
// each run.
#pragma once

#include <sys/inotify.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "system.hpp"

// The names in a case's folder that a tool is meant to write to.
inline bool is_open_to_tools(const char* name) {
  return !std::strcmp(name, "out") || !std::strcmp(name, "pack") || !std::strcmp(name, "tmp");
}

class Watch {
 public:
  // In a case's own folder, what happens to the names that are open to tools is of no interest.
  void add_case_folder(int folder) { case_folders_.push_back(add(folder, ".")); }

  int add(int parent, const char* name) {
    constexpr uint32_t kChanges = IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE;
    const int watch =
        fchdir(parent) == 0 ? inotify_add_watch(events_, name, kChanges | IN_DONT_FOLLOW | IN_ONLYDIR) : -1;
    // Out of watches, it has to assume from here on that every run changes something.
    blind_ |= watch < 0;
    return watch;
  }

  // Whether anything may have changed since the last call.
  bool take() {
    alignas(inotify_event) static char block[1 << 16];
    bool changed = blind_;
    for (ssize_t size; (size = read(events_, block, sizeof block)) > 0;) {
      for (ssize_t at = 0; at < size;) {
        const auto* event = reinterpret_cast<const inotify_event*>(block + at);
        const bool at_top = std::count(case_folders_.begin(), case_folders_.end(), event->wd);
        changed |= !(event->mask & IN_IGNORED) && !(at_top && event->len && is_open_to_tools(event->name));
        at += sizeof *event + event->len;
      }
    }
    return changed;
  }

 private:
  Fd events_{inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  std::vector<int> case_folders_;
  bool blind_ = false;
};
