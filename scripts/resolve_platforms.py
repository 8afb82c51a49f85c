"""Asks pip whether the dependencies resolve from wheels alone on other platforms: `make platforms`.

Nothing is installed or run. pip judges markers by this machine, so this script judges the project's own; a
marker in a dependency's dependencies is still judged for this machine.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PYTHON = "3.11"
# Each platform's markers and wheel tags. pip takes older versions of macOS by itself, but not of glibc.
PLATFORMS = {
    "Windows": ("win32", "AMD64", ["win_amd64"]),
    "Intel Mac": ("darwin", "x86_64", ["macosx_13_0_x86_64"]),
    "Apple silicon": ("darwin", "arm64", ["macosx_14_0_arm64"]),
    "Linux on ARM": (
        "linux",
        "aarch64",
        ["manylinux2014_aarch64", *(f"manylinux_2_{minor}_aarch64" for minor in range(17, 36))],
    ),
}


def requirements_for(system: str, machine: str) -> list[str]:
    """The project's dependencies on this platform, without their markers."""
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
    environment = {"sys_platform": system, "platform_machine": machine}
    requirements = map(Requirement, project["dependencies"])
    return [
        f"{requirement.name}{requirement.specifier}"
        for requirement in requirements
        if requirement.marker is None or requirement.marker.evaluate(environment)
    ]


def resolved(requirements: list[str], tags: list[str]) -> dict[str, str]:
    """The version of each package that pip would install from wheels with these tags, or with none, here."""
    with tempfile.TemporaryDirectory() as nowhere:
        command = [sys.executable, "-m", "pip", "install", "--dry-run", "--quiet", "--report", "-"]
        command += ["--only-binary", ":all:", "--python-version", PYTHON, "--target", nowhere]
        command += [f"--platform={tag}" for tag in tags]
        done = subprocess.run([*command, *requirements], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(" ".join(line for line in done.stderr.splitlines() if line.startswith("ERROR")))
    packages = (item["metadata"] for item in json.loads(done.stdout)["install"])
    return {package["name"]: package["version"] for package in packages}


def problem(system: str, machine: str, tags: list[str]) -> str:
    """Why installing on this platform would fail or need a compiler, or nothing."""
    requirements = requirements_for(system, machine)
    try:
        there = resolved(requirements, tags)
        here = resolved(requirements, [])
    except RuntimeError as error:
        return str(error)
    # Told to use wheels, pip goes back to a version that has one. Left alone, it would build the newest.
    behind = [f"{name} {here[name]}" for name in there.keys() & here.keys() if there[name] != here[name]]
    return f"no wheel for {', '.join(behind)}" if behind else ""


if __name__ == "__main__":
    failures = 0
    for name, platform in PLATFORMS.items():
        trouble = problem(*platform)
        failures += bool(trouble)
        print(f"{name}: {trouble or 'resolves from wheels'}", flush=True)
    sys.exit(1 if failures else 0)
