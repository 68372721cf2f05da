// Reading back what is in the folders. src/host/scan.ts takes the reply apart.
#pragma once

#include "attributes.hpp"
#include "inode_table.hpp"
#include "read_content.hpp"
#include "walk.hpp"

// Like `Folders::locate`, but a path whose parent does not exist leads to nothing, and is no error.
inline Location locate_if_present(Folders& folders, const std::string& path) {
  try {
    return folders.locate(path.empty() || path == "/" ? path + "." : path);
  } catch (const Failure& failure) {
    if (failure.error != ENOENT && failure.error != ENOTDIR) throw;
    return {-1, ""};
  }
}

// difftest sets the two times to the same second before a run, and any read then moves the atime.
inline bool is_unread(const struct stat& info) { return info.st_atime == info.st_mtime; }

// Adds the paths of the files and symlinks below `path` that nothing has read.
inline void list_unread(Folders& folders, const std::string& path, Reply& reply) {
  const Location top = locate_if_present(folders, path);
  for (Walk walk(top.parent, top.name, Walk::kUnlock); walk.next();) {
    const bool can_be_read = S_ISREG(walk.info().st_mode) || S_ISLNK(walk.info().st_mode);
    if (walk.depth() > 0 && can_be_read && is_unread(walk.info())) reply.add(walk.path());
  }
}

// A scan is one field of records, one field of text, and then the runs of each large file. Few and
// large fields are much quicker for JavaScript to read than several for each entry.
class Scan {
 public:
  Scan(Folders& folders, const std::string& path) {
    const Location top = locate_if_present(folders, path);
    for (Walk walk(top.parent, top.name, Walk::kUnlock | Walk::kOpenFiles); walk.next();) {
      add_entry(walk);
    }
  }

  void add_to(Reply& reply) {
    reply.add(records_);
    reply.add(text_);
    reply.take_from(runs_);
  }

 private:
  // The size up to which a content is sent as it is.
  static constexpr off_t kSmall = 4096;

  // Doubles are what JavaScript reads best.
  struct Record {
    double depth;
    double mode;
    double mtime;
    double nanos;
    // The number of the entry under which this file was first met. Only that one has its content and attributes.
    double first;
    double links;
    double allocated_bytes;
    double has_acl;
    // The lengths of the entry's three parts of the text. The payload is a link's target or a small content.
    double name_length;
    double payload_length;
    double attribute_length;
    double runs;
  };

  void add_entry(const Walk& walk) {
    const struct stat& info = walk.info();
    const size_t number = records_.size() / sizeof(Record);
    const size_t first = inodes_.first_number(info, number);
    Record record{};
    record.depth = walk.depth();
    record.mode = info.st_mode;
    record.mtime = info.st_mtim.tv_sec;
    record.nanos = info.st_mtim.tv_nsec;
    record.first = first;
    record.links = info.st_nlink;
    record.allocated_bytes = info.st_blocks * 512;
    record.name_length = add_text(walk.name());
    if (S_ISLNK(info.st_mode)) record.payload_length = add_text(read_target(walk));
    if (S_ISREG(info.st_mode) && first == number) add_file(walk, record);
    records_.append(reinterpret_cast<const char*>(&record), sizeof record);
  }

  void add_file(const Walk& walk, Record& record) {
    if (walk.fd() < 0) fail("open", walk.path(), EACCES);
    const off_t size = walk.info().st_size;
    if (size > kSmall) {
      record.runs = read_runs(walk.fd(), size, walk.name(), runs_);
    } else {
      const size_t start = text_.size();
      while (text_.size() < start + size && read_some(walk.fd(), text_)) {
      }
      record.payload_length = text_.size() - start;
    }
    const Attributes attributes = read_attributes(walk.fd());
    record.attribute_length = add_text(attributes.user_value);
    record.has_acl = attributes.has_acl;
  }

  // There is no way to read a link that leaves its atime alone, so an unread one gets its atime back.
  static std::string read_target(const Walk& walk) {
    std::string target = read_link(walk.parent(), walk.name());
    if (is_unread(walk.info())) {
      const timespec times[2] = {walk.info().st_atim, {0, UTIME_OMIT}};
      utimensat(walk.parent(), walk.name().c_str(), times, AT_SYMLINK_NOFOLLOW);
    }
    return target;
  }

  size_t add_text(const std::string& text) {
    text_.append(text);
    return text.size();
  }

  std::string records_;
  std::string text_;
  Reply runs_;
  InodeTable inodes_;
};
