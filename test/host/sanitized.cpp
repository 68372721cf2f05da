// For building with AddressSanitizer. It changes the mode of a file, and exits while another thread
// holds the only pointer to a block. Given a second argument, it also leaks.
#include <pthread.h>
#include <semaphore.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace {

sem_t holding;

void* hold_block(void*) {
  void* volatile block = std::malloc(100);
  sem_post(&holding);
  while (block) {
    pause();
  }
  return nullptr;
}

void* volatile last_block;

}  // namespace

int main(int argc, char** argv) {
  sem_init(&holding, 0, 0);
  pthread_t thread;
  pthread_create(&thread, nullptr, hold_block, nullptr);
  sem_wait(&holding);
  for (int leaks = 0; argc > 2 && leaks < 10; ++leaks) {
    last_block = std::malloc(50);
  }
  std::puts(chmod(argv[1], 0700) == 0 ? "changed" : "refused");
  std::fflush(stdout);
}
