#pragma once

#include "../units.hpp"

namespace units::shapes {

struct Shape {
  virtual ~Shape() = default;
  virtual int sides() const = 0;
};

struct Square : Shape {
  int sides() const { return 4; }
};

template <class T, std::size_t N = 4>
class Stack {
 public:
  using value_type = T;
  void push(const value_type& item);
  template <class U>
  auto top_as() const -> U { return static_cast<U>(items_[size_ - 1]); }

 private:
  T items_[N] = {};
  std::size_t size_ = 0;
};

template <class T, std::size_t N>
void Stack<T, N>::push(const value_type& item) { items_[size_++] = item; }

template <std::size_t N>
class Stack<bool, N> {
 public:
  void push(const bool&) {}
};

template class Stack<long>;
using Numbers = Stack<long>;

}  // namespace units::shapes
