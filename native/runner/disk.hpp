// The folders of one case, kept together with the watch on them.
#pragma once

#include "steps.hpp"
#include "watch.hpp"

class Disk {
 public:
  explicit Disk(Folders folders) : folders_(std::move(folders)), watch_(folders_) {}

  Folders& folders() { return folders_; }
  Watch& watch() { return watch_; }

  void step(const Message& request) {
    watch_.before_step(request);
    steps::carry_out(folders_, request);
    if (request[0] == "mkdir") watch_.after_mkdir(request[1]);
  }

  // Undoes what a tool did to the folders themselves, and gives the next one an empty temporary folder.
  // They are closed to other users, since a case may be a copy of private files, or hold a setuid one.
  void tidy() {
    folders_.forget_trail();
    for (const Folder& folder : folders_.all()) {
      fchmod(folder.fd, 0700);
    }
    remove_entry(folders_.first().fd, "tmp", true);
    must(mkdirat(folders_.first().fd, "tmp", 0755), "mkdir", "tmp");
  }

  // Leaves only an empty temporary folder. From now on, tools may write to the entries with these names.
  void clear(std::vector<std::string> open_names) {
    remove_everything();
    tidy();
    folders_.open_to_tools(std::move(open_names));
  }

  void remove_everything() {
    for (const Folder& folder : folders_.all()) {
      fchmod(folder.fd, 0700);
    }
    watch_.start_over();
    for (const Folder& folder : folders_.all()) {
      for (const Listed& top : relist(folder.fd)) {
        remove_entry(folder.fd, top.name, top.type == DT_DIR);
      }
    }
  }

 private:
  Folders folders_;
  Watch watch_;
};
