// A correct hasher, but for a read past the end of a buffer that a name of 64 bytes sets off. No digest changes.
#include <cstring>

#include "../../native/drafts/third.cpp"

[[gnu::noinline]] void peek(const char* name) {
  char* seen = new char[64]();
  volatile char byte = seen[std::strlen(name)];
  (void)byte;
  delete[] seen;
}

[[gnu::constructor]] void before_main(int, char** argv) {
  for (auto& entry : std::filesystem::directory_iterator(argv[1])) peek(entry.path().filename().c_str());
}
