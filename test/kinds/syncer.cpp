// Makes DESTINATION equal to SOURCE, with one mistake or with none.
//
//   syncer MISTAKE SOURCE DESTINATION
//
// With "none" it works through descriptors and checks every call, so it is right under any fault.
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

const char* mistake;

bool makes(const char* name) { return std::strcmp(mistake, name) == 0; }

long must(long result) {
  if (result >= 0) return result;
  std::perror("syncer");
  std::exit(1);
}

int open_directory(int parent, const char* name) {
  return must(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
}

bool exists(int parent, const char* name, struct stat& info) {
  if (fstatat(parent, name, &info, AT_SYMLINK_NOFOLLOW) == 0) return true;
  if (errno != ENOENT) must(-1);
  return false;
}

template <typename Visit>
void for_each_entry(int directory, Visit visit) {
  DIR* listing = fdopendir(open_directory(directory, "."));
  if (!listing) must(-1);
  for (;;) {
    errno = 0;
    const dirent* entry = readdir(listing);
    if (!entry) break;
    if (std::strcmp(entry->d_name, ".") != 0 && std::strcmp(entry->d_name, "..") != 0) visit(*entry);
  }
  if (errno != 0 && !makes("ignores-list-error")) must(-1);
  closedir(listing);
}

void remove_entry(int parent, const char* name) {
  struct stat info;
  if (!exists(parent, name, info)) return;
  if (S_ISDIR(info.st_mode)) {
    const int directory = open_directory(parent, name);
    for_each_entry(directory, [&](const dirent& entry) { remove_entry(directory, entry.d_name); });
    close(directory);
  }
  must(unlinkat(parent, name, S_ISDIR(info.st_mode) ? AT_REMOVEDIR : 0));
}

void copy_bytes(int input, int output) {
  static char buffer[65536];
  for (;;) {
    const long count = read(input, buffer, sizeof buffer);
    if (count < 0 && makes("ignores-read-error")) return;
    if (must(count) == 0) return;
    for (long done = 0; done < count;) {
      done += must(write(output, buffer + done, count - done));
      if (makes("ignores-short-write")) break;
    }
    if (count < static_cast<long>(sizeof buffer) && makes("stops-at-short-read")) return;
  }
}

// `old` is the regular file that the destination has under this name, if it has one.
void copy_file(int from, int to, const char* name, const struct stat& info, const struct stat* old) {
  const bool is_skipped = old && makes("compares-sizes") && old->st_size == info.st_size;
  if (is_skipped) return void(must(fchmodat(to, name, info.st_mode & 0777, 0)));
  const bool in_place = old && (old->st_mode & S_IWUSR) && (makes("in-place") || makes("does-not-truncate"));
  if (!in_place) remove_entry(to, name);
  const int input = must(openat(from, name, O_RDONLY | (makes("follows-swapped-link") ? 0 : O_NOFOLLOW)));
  if (makes("unlinks-source-early")) must(unlinkat(from, name, 0));
  const int manner = !in_place ? O_CREAT | O_EXCL : makes("in-place") ? O_TRUNC : 0;
  const int output = must(openat(to, name, O_WRONLY | manner, makes("creates-readable") ? 0644 : 0600));
  copy_bytes(input, output);
  must(fchmod(output, (old && makes("keeps-old-mode") ? old->st_mode : info.st_mode) & 0777));
  if (close(output) < 0 && !makes("ignores-close-error")) must(-1);
  close(input);
}

void copy_link(int from, int to, const char* name) {
  char target[4096] = {};
  must(readlinkat(from, name, target, sizeof target - 1));
  remove_entry(to, name);
  must(symlinkat(target, to, name));
}

void sync_directory(int from, int to);

void sync_entry(int from, int to, const dirent& entry) {
  const char* name = entry.d_name;
  if (entry.d_type == DT_UNKNOWN && makes("trusts-listed-type")) return;
  struct stat info;
  struct stat old;
  must(fstatat(from, name, &info, AT_SYMLINK_NOFOLLOW));
  const bool is_taken = exists(to, name, old);
  const bool has_like = is_taken && (old.st_mode & S_IFMT) == (info.st_mode & S_IFMT);
  if (is_taken && !has_like && S_ISDIR(old.st_mode) && makes("keeps-directory")) return;
  if (S_ISREG(info.st_mode)) return copy_file(from, to, name, info, has_like ? &old : nullptr);
  if (S_ISLNK(info.st_mode) && has_like && makes("keeps-old-target")) return;
  if (S_ISLNK(info.st_mode)) return copy_link(from, to, name);
  if (!has_like) remove_entry(to, name);
  if (!S_ISDIR(info.st_mode)) return;
  if (!has_like) must(mkdirat(to, name, 0700));
  const int source = open_directory(from, name);
  const int destination = open_directory(to, name);
  sync_directory(source, destination);
  must(fchmod(destination, info.st_mode & 0777));
  close(source);
  close(destination);
}

void sync_directory(int from, int to) {
  for_each_entry(to, [&](const dirent& entry) {
    struct stat info;
    if (!exists(from, entry.d_name, info) && !makes("keeps-removed")) remove_entry(to, entry.d_name);
  });
  for_each_entry(from, [&](const dirent& entry) { sync_entry(from, to, entry); });
}

}  // namespace

int main(int count, char** words) {
  if (count != 4) return 2;
  mistake = words[1];
  if (mkdir(words[3], 0755) < 0 && errno != EEXIST) must(-1);
  sync_directory(open_directory(AT_FDCWD, words[2]), open_directory(AT_FDCWD, words[3]));
}
