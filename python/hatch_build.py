"""Builds the program into the wheel, for the platform that GOOS and GOARCH name or else for this one.

KNOWTRACE_CUDA=1 adds CUDA support, with the cgo flags that .ci/wheel sets. KNOWTRACE_LICENCES names a file for the wheel's metadata.
"""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WITH_CUDA = os.environ.get("KNOWTRACE_CUDA") == "1"

# A static program needs no C library, so it suits glibc and musl alike. Go 1.26 needs macOS 12.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


def version(file: str) -> str:
    """Return the version of the last tag, with the commits since then. The CUDA build sorts after the plain one."""
    try:
        command = ["git", "describe", "--tags", "--long", "--always", "--match", "v[0-9]*"]
        described = subprocess.run(command, cwd=Path(file).parent, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        described = ""
    if tagged := re.fullmatch(r"v(.+)-(\d+)-g(\w+)", described):
        tag, since, commit = tagged.groups()
        public, local = (tag, []) if since == "0" else (f"{tag}.post{since}", [f"g{commit}"])
    else:
        public, local = "0.0.0", [f"g{described}"] if described else []
    return "+".join(filter(None, [public, ".".join(local + ["cuda"] * WITH_CUDA)]))


def platform_tag(target: str, program: Path) -> str:
    if WITH_CUDA:  # it needs the newest glibc that one of its symbols names, and finds the driver when it runs
        needed = max(map(int, re.findall(rb"\0GLIBC_2\.(\d+)", program.read_bytes())), default=None)
        machine = PLATFORMS[target].rpartition("musllinux_1_1_")[2]
        return f"manylinux_2_{max(needed, 17)}_{machine}" if needed else f"linux_{machine}"
    return PLATFORMS[target]


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("go"):
            raise RuntimeError("building knowtrace from source needs Go on the PATH; a wheel needs none")
        system, machine = subprocess.check_output(["go", "env", "GOOS", "GOARCH"], cwd=self.root, text=True).split()
        if (target := f"{system}/{machine}") not in PLATFORMS:
            raise RuntimeError(f"there is no wheel for {target}, only for {', '.join(PLATFORMS)}")
        self._folder = tempfile.TemporaryDirectory()
        program = Path(self._folder.name, "knowtrace.exe" if system == "windows" else "knowtrace")
        build = ["go", "build", *["-tags=gpu"] * WITH_CUDA, "-ldflags=-s", "-o", str(program), "./cmd/knowtrace"]
        subprocess.run(build, cwd=self.root, env={**os.environ, "CGO_ENABLED": str(int(WITH_CUDA))}, check=True)
        build_data.update(pure_python=False, tag=f"py3-none-{platform_tag(target, program)}")
        build_data["shared_scripts"][str(program)] = program.name
        if licences := os.environ.get("KNOWTRACE_LICENCES"):
            build_data["extra_metadata"][licences] = Path(licences).name

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
