// Opens directories of the tree, so that depth costs neither many descriptors nor long paths.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "descriptor.hpp"
#include "failure.hpp"

namespace difftest::detail {

/// It only ever goes down, a name at a time and through no symlink. `..` is never used: in a
/// directory that has just been moved, it would lead out of the tree. To go back up, the cursor starts
/// again from the nearest ancestor that it still holds.
class Cursor {
 public:
  /// With this many, a walk of any real depth opens each directory only a few times.
  static constexpr unsigned kMostAncestors = 15;

  /// Holds a descriptor for its place, one each for up to `ancestors` more, and another while it moves.
  Cursor(int root, unsigned ancestors) : root_(root), ancestors_(ancestors) {}

  /// A descriptor for the directory at `path`, valid until the next call. `path` is relative to the
  /// root, and is empty or ends in a slash.
  int seek(std::string_view path) {
    if (path == path_) return here();
    const auto parting = std::mismatch(path.begin(), path.end(), path_.begin(), path_.end()).first;
    const auto shared = static_cast<std::size_t>(parting - path.begin());
    while (!held_.empty() && held_.back().path_size > shared) held_.pop_back();
    path_.resize(held_.empty() ? 0 : held_.back().path_size);
    while (path_.size() < path.size()) {
      const std::string_view rest = path.substr(path_.size());
      go_down(std::string(rest.substr(0, rest.find('/'))));
    }
    return here();
  }

 private:
  struct Held {
    Descriptor directory;
    std::size_t path_size;  // Its path is this much of `path_`.
  };

  int here() const { return held_.empty() ? root_ : held_.back().directory.get(); }

  void go_down(const std::string& name) {
    Descriptor directory = open_directory(here(), path_, name);
    held_.push_back({std::move(directory), path_.size() + name.size() + 1});
    path_.append(name).append(1, '/');
    if (held_.size() > ancestors_ + 1) held_.erase(held_.begin() + least_useful());
  }

  // The ancestor whose loss leaves the smallest gap for its distance from here. Those that stay lie
  // close together nearby and far apart towards the root, so going up is seldom a long way down.
  std::ptrdiff_t least_useful() const {
    std::size_t least = 0;
    double least_cost = 0;
    for (std::size_t at = 0; at + 1 < held_.size(); ++at) {
      const std::size_t above = at == 0 ? 0 : held_[at - 1].path_size;
      const std::size_t gap = held_[at + 1].path_size - above;
      const std::size_t distance = path_.size() - held_[at].path_size;
      const double cost = static_cast<double>(gap) / static_cast<double>(distance);
      if (at == 0 || cost < least_cost) {
        least = at;
        least_cost = cost;
      }
    }
    return static_cast<std::ptrdiff_t>(least);
  }

  int root_;
  std::size_t ancestors_;
  std::vector<Held> held_;  // From the root down. The last is the cursor's place.
  std::string path_;
};

}  // namespace difftest::detail
