// A library with one of each kind of declaration.
#pragma once

#include <cstddef>

// With UNITS_LIGHT, all that needs the standard library is left out, and an example compiles many times faster.
#ifndef UNITS_LIGHT
#include <optional>
#include <string>
#include <vector>
#endif

inline int answer() { return 42; }

extern "C" {
inline int c_add(int a, int b) { return a + b; }
}

namespace units {

using Count = unsigned long;

/// Doubles `n`.
[[nodiscard]] inline int twice(int n) noexcept;
inline double twice(double x) { return twice(static_cast<int>(x)); }
inline int twice(int n) noexcept { return 2 * n; }

inline int sign(int) { return 1; } inline int sign(long) { return 2; }

constexpr int square(int n) { return n * n; }

#ifndef UNITS_LIGHT
inline std::optional<int> parse(const std::string& text, int base = 10) {
  if (text.empty()) return std::nullopt;
  return std::stoi(text, nullptr, base);
}

inline Count total(const std::vector<Count>& counts) { return counts.size(); }
#endif
inline int apply(int (*step)(int), const char* const labels[]) { return step(labels != nullptr); }
int undefined(int);
void refused(char) = delete;

template <typename T>
T larger(T a, T b) { return a < b ? b : a; }
template <>
inline bool larger<bool>(bool a, bool b) { return a || b; }

template <class T> requires(sizeof(T) == 1) int width(T) { return 1; }
template <class T> requires(sizeof(T) > 1) int width(T) { return 2; }

#define UNITS_GETTERS(a, b) inline int a() { return 1; } inline int b() { return 2; }
UNITS_GETTERS(first, second)

inline namespace v2 {
inline int edition() { return 2; }
}
namespace metric { inline int base() { return 10; } }
namespace imperial { inline int base() { return 12; } }
namespace detail { inline int hidden() { return 0; } }
namespace internal { struct Hidden { int get() { return 0; } }; }
namespace { inline int anonymous() { return 0; } }

class Length {
  int secret() const { return metres_; }
  struct Private { int get(); };
  friend bool operator<(const Length& a, const Length& b) { return a.metres_ < b.metres_; }

 public:
  Length() = default;
  explicit Length(int metres) : metres_(metres) {}
  ~Length() {}
  static Length from_km(double km);
  int& value() { return metres_; }
  const int& value() const { return metres_; }
  Length operator+(const Length& other) const { return Length(metres_ + other.metres_); }
  int operator()(int scale) const { return metres_ * scale; }
  explicit operator bool() const { return metres_ != 0; }
  bool operator==(const Length&) const = default;

 protected:
  void grow() { ++metres_; }

 private:
  int metres_ = 0;
};

inline Length Length::from_km(double km) { return Length(static_cast<int>(km * 1000)); }
inline int Length::Private::get() { return 0; }

}  // namespace units

#ifndef UNITS_LIGHT
template <>
struct std::hash<units::Length> {
  std::size_t operator()(const units::Length& length) const { return length.value(); }
};
#endif
