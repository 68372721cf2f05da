// Making a listing look as it does on a filesystem that does not know its entries' types.
#pragma once

#include "../list.hpp"
#include "syscalls.hpp"

// For the stop after a listing. True if the type of an entry other than "." and ".." was blanked.
inline bool blank_types(const Thread& thread, const Syscall& call) {
  if (thread.result() <= 0) return false;
  const uint64_t address = thread.argument(1);
  std::string records(thread.result(), '\0');
  if (!thread.read(address, records.data(), records.size())) return false;
  // A record of the older getdents has its name where the type would be, and its type in its last byte.
  const bool is_old = call.number != SYS_getdents64;
  const size_t name_offset = is_old ? offsetof(DirectoryRecord, type) : offsetof(DirectoryRecord, first_letter);
  bool blanked = false;
  unsigned short length = 0;
  for (size_t at = 0; at + name_offset < records.size(); at += length) {
    std::memcpy(&length, &records[at + offsetof(DirectoryRecord, length)], sizeof length);
    // Another thread of the tool's has written over the records.
    if (length == 0 || at + length > records.size()) break;
    char& type = records[at + (is_old ? length - 1 : offsetof(DirectoryRecord, type))];
    const std::string_view name = &records[at + name_offset];
    if (type != DT_UNKNOWN && name != "." && name != "..") blanked = true;
    type = DT_UNKNOWN;
  }
  return blanked && thread.write(address, records.data(), records.size());
}
