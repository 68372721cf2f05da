// What the command cannot show: errors as values, and the cursor in a tree that moves under it.
#include <cstdlib>
#include <difftest/dirhash.hpp>
#include <string>

#include "check.hpp"

namespace {

namespace detail = difftest::detail;
using difftest::HashError;

void make_directories(std::initializer_list<const char*> paths) {
  for (const char* path : paths) CHECK(::mkdir(path, 0755) == 0);
}

bool is_open_on(int fd, const char* path) {
  struct stat opened, named;
  return ::fstat(fd, &opened) == 0 && ::stat(path, &named) == 0 && opened.st_ino == named.st_ino;
}

void an_error_is_a_value() {
  const HashError error = std::get<HashError>(difftest::hash_directory("missing"));
  CHECK(error.operation == "open" && error.path == "missing");
  CHECK(error.reason == std::errc::no_such_file_or_directory);
}

void a_root_with_a_nul_is_refused() {
  CHECK(std::get<HashError>(difftest::hash_directory(std::string(".\0x", 3))).reason == std::errc::invalid_argument);
}

void the_cursor_does_not_follow_a_directory_out_of_the_tree(int root) {
  make_directories({"tree/parent", "tree/parent/a", "tree/parent/b", "outside", "outside/b"});
  detail::Cursor cursor(root, 0);
  cursor.seek("parent/a/");
  CHECK(std::rename("tree/parent/a", "outside/a") == 0);
  CHECK(is_open_on(cursor.seek("parent/b/"), "tree/parent/b"));
}

void the_cursor_does_not_follow_a_symlink_put_in_its_way(int root) {
  make_directories({"tree/x", "tree/x/y", "decoy", "decoy/y"});
  CHECK(std::rename("tree/x", "moved") == 0 && ::symlink("../decoy", "tree/x") == 0);
  try {
    detail::Cursor(root, 0).seek("x/y/");
    CHECK(false);
  } catch (const detail::Failure& failure) {
    CHECK(failure.path == "x" && failure.wrong_type);
  }
}

}  // namespace

int main() {
  const char* parent = std::getenv("TMPDIR");
  std::string folder = std::string(parent ? parent : "/tmp") + "/dirhash-test-XXXXXX";
  CHECK(::mkdtemp(folder.data()) && ::chdir(folder.c_str()) == 0);
  make_directories({"tree"});
  const detail::Descriptor root = detail::open_at(AT_FDCWD, "tree", O_DIRECTORY);

  an_error_is_a_value();
  a_root_with_a_nul_is_refused();
  the_cursor_does_not_follow_a_directory_out_of_the_tree(root.get());
  the_cursor_does_not_follow_a_symlink_put_in_its_way(root.get());

  for (const char* path : {"tree/x", "tree/parent/b", "tree/parent", "tree", "outside/a", "outside/b", "outside",
                           "decoy/y", "decoy", "moved/y", "moved"}) {
    CHECK(std::remove(path) == 0);
  }
  CHECK(::chdir("..") == 0 && ::rmdir(folder.substr(folder.rfind('/') + 1).c_str()) == 0);
}
