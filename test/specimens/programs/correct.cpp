// A self-checking program with no defect.
#include <difftest/pool.hpp>

int main() {
  difftest::Pool<int, 1> pool;
  int* const number = pool.acquire();
  const bool is_right = number && !pool.acquire() && pool.release(number);
  return is_right ? 0 : 1;
}
