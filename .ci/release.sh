# shellcheck shell=bash
# What the archives and the wheels share. dist, wheel and test-python source it.
source "$(dirname "${BASH_SOURCE[0]}")/../graph/device/cuda/scripts/toolchain.sh"
cd "$root"

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage/dist"

# licences prints the terms of every module in the program.
licences() {
  local module dir file
  {
    echo "Go $(go env GOROOT)"
    go list "$@" -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/knowtrace | sort -u
  } | while read -r module dir; do
    for file in "$dir"/{LICEN[CS]E,COPYING,NOTICE}*; do
      if [ -f "$file" ]; then printf '==== %s: %s\n\n%s\n\n' "$module" "${file##*/}" "$(cat "$file")"; fi
    done
  done
}

# for_each_build COMMAND [OS/ARCH]... runs the command for the platforms that are named, or else for all, and on this
# machine's Linux once more with the argument gpu.
for_each_build() {
  local build=$1 target headers
  shift
  [ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
  export GOFLAGS="${GOFLAGS:-} -trimpath -gcflags=all=-dwarf=false"
  for target; do
    export GOOS=${target%/*} GOARCH=${target#*/} CGO_ENABLED=0
    "$build" ""
    if [ "$GOOS" = linux ] && [ "$target" = "$(go env GOHOSTOS)/$(go env GOHOSTARCH)" ]; then
      if headers=$(find_headers) && command -v "$(go env CC)" >/dev/null; then
        use_headers "$headers"
        "$build" gpu
      else
        echo "no GPU build: it needs a C compiler and the cuda.h of CUDA 12 or 13; set CUDA_HOME" >&2
      fi
    fi
  done
}

# use_python PATTERN sets $python to an interpreter with the packages of python/requirements.txt whose lines match. They are
# installed once, in the user's cache: from conda-forge if a conda is on the PATH, or else from PyPI, which needs Python 3.12.
use_python() {
  local pins home
  read -ra pins <<<"$(grep -v '^#' python/requirements.txt | grep "$1" | tr '\n' ' ')"
  home=$cache/python-$(echo "${pins[*]}" | cksum | cut -d ' ' -f 1)
  python=$home/bin/python
  if [ -e "$home/.complete" ]; then return; fi
  rm -rf "$home"
  if command -v micromamba mamba conda >/dev/null; then
    conda_create "$home" python=3.12 "${pins[@]/#matplotlib=/matplotlib-base=}"
  else
    "${PYTHON:-python3}" -m venv "$home"
    "$python" -m pip install --quiet "${pins[@]}"
  fi
  touch "$home/.complete"
}
