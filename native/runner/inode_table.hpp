// Telling when a walk meets a file again under another name.
#pragma once

#include <sys/stat.h>

#include <map>

class InodeTable {
 public:
  // Returns the number that the file was given under its first name. That is `number` if this is its first.
  size_t first_number(const struct stat& info, size_t number) {
    if (!S_ISREG(info.st_mode) || info.st_nlink < 2) return number;
    return numbers_.insert({info.st_ino, number}).first->second;
  }

 private:
  std::map<ino_t, size_t> numbers_;
};
