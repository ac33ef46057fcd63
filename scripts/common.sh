# What the scripts share: finding or installing what a build needs, and building. Source it from bash.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Each compiler takes up to 2 GB, so a machine with many cores does not use them all unless asked.
cores=$(getconf _NPROCESSORS_ONLN)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < 4 ? cores : 4))}

# install_packages PACKAGE...: installs those of the Debian packages that are not installed.
install_packages() {
  local package absent=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || absent+=("$package")
  done
  ((${#absent[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Run this as root, then try again: apt-get install ${absent[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${absent[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || echo "Going on with the package lists that are here." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${absent[@]}" >&2
}

# Prints the names of the CMake packages that CMake cannot find.
missing_libraries() {
  local probe
  probe=$(mktemp -d)
  {
    echo 'cmake_minimum_required(VERSION 3.16)'
    echo 'project(probe CXX)'
    for library; do
      echo "find_package($library QUIET)"
      echo "if(NOT ${library}_FOUND)"$'\n'"message(STATUS \"missing $library\")"$'\n'"endif()"
    done
  } >"$probe/CMakeLists.txt"
  cmake -S "$probe" -B "$probe/build" | sed -n 's/^-- missing //p'
  rm -rf "$probe"
}

on_debian() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# suggest PACKAGE CONSEQUENCE: installs a Debian package that the build can do without, if that is possible.
suggest() {
  { on_debian && install_packages "$1"; } || echo "Unless $1 or its like is installed, $2." >&2
}

# provide NAME...: installs the named tools and libraries on Debian and Ubuntu. Elsewhere, names them and fails.
provide() {
  (($#)) || return 0
  local name packages=()
  for name; do
    case $name in
      Eigen3) packages+=(libeigen3-dev) ;;
      Catch2) packages+=(catch2) ;;
      CLI11) packages+=(libcli11-dev) ;;
      nlohmann_json) packages+=(nlohmann-json3-dev) ;;
      ZLIB) packages+=(zlib1g-dev) ;;
      OpenSSL) packages+=(libssl-dev) ;;
      *) packages+=("$name") ;;
    esac
  done
  if on_debian; then
    install_packages "${packages[@]}"
  else
    echo "Missing: $*. Install with your system's package manager, then try again." >&2
    return 1
  fi
}

# require LIBRARY...: makes sure of a compiler, CMake, make and the given CMake packages.
require() {
  local tools=()
  command -v "${CXX:-c++}" >/dev/null || tools+=("${CXX:-g++}")
  command -v cmake >/dev/null || tools+=(cmake)
  [[ -n ${CMAKE_GENERATOR:-} ]] || command -v make >/dev/null || tools+=(make)
  provide ${tools[@]+"${tools[@]}"}
  provide $(missing_libraries "$@")
}

# configure FOLDER CMAKE_OPTION...: each target is one translation unit, so the library is compiled once for it.
configure() {
  local folder=$1
  shift
  cmake -S "$root" -B "$folder" --log-level=WARNING -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 "$@"
}

# build_and_test FOLDER CMAKE_OPTION...
build_and_test() {
  configure "$@"
  cmake --build "$1"
  ctest --test-dir "$1" --output-on-failure --no-tests=error --timeout 600 --parallel "$CMAKE_BUILD_PARALLEL_LEVEL"
}
