// Messages between difftest and the runner. A message is "<fields>:" and then "<length>:<bytes>" for each field.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "system.hpp"

using Message = std::vector<std::string>;

inline long long number(const std::string& field) { return std::strtoll(field.c_str(), nullptr, 10); }

inline void send(const Message& message) {
  std::string bytes = std::to_string(message.size()) + ':';
  for (const std::string& field : message)
    bytes.append(std::to_string(field.size())).append(1, ':').append(field);
  write_all(STDOUT_FILENO, bytes.data(), bytes.size(), "the reply");
}

class Inbox {
 public:
  // False once difftest has closed its end.
  bool receive(Message& message) {
    size_t size;
    if (!read_length(size)) return false;
    message.resize(size);
    for (std::string& field : message) {
      if (!read_length(size) || !fill(size)) return false;
      field.assign(buffer_, at_, size);
      at_ += size;
    }
    return true;
  }

 private:
  bool fill(size_t size) {
    if (buffer_.size() - at_ >= size) return true;
    buffer_.erase(0, std::exchange(at_, 0));
    while (buffer_.size() < size)
      if (!read_some(STDIN_FILENO, buffer_)) return false;
    return true;
  }

  bool read_length(size_t& length) {
    for (length = 0; fill(1); ++at_) {
      if (buffer_[at_] == ':') return ++at_, true;
      length = length * 10 + (buffer_[at_] - '0');
    }
    return false;
  }

  std::string buffer_;
  size_t at_ = 0;
};
