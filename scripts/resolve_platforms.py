"""Ask pip whether the dependencies resolve from wheels alone on other platforms: `make platforms`.

Nothing is installed or run. pip evaluates environment markers for this machine, so the script evaluates the
project's own markers for each platform. The markers of indirect dependencies are still evaluated by pip.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PYTHON = "3.11"
# Each platform's markers and wheel tags. pip also tries older macOS tags, but not older glibc tags.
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
    """Return the project's dependencies on the given platform, without their markers."""
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
    environment = {"sys_platform": system, "platform_machine": machine}
    requirements = map(Requirement, project["dependencies"])
    return [
        f"{requirement.name}{requirement.specifier}"
        for requirement in requirements
        if requirement.marker is None or requirement.marker.evaluate(environment)
    ]


def resolve_versions(requirements: list[str], tags: list[str]) -> dict[str, str]:
    """Return the version of each package that pip would install from wheels with these platform tags.

    An empty `tags` means this machine. Raise RuntimeError if pip finds no solution.
    """
    with tempfile.TemporaryDirectory() as nowhere:
        command = [sys.executable, "-m", "pip", "install", "--dry-run", "--quiet", "--report", "-"]
        command += ["--only-binary", ":all:", "--python-version", PYTHON, "--target", nowhere]
        command += [f"--platform={tag}" for tag in tags]
        done = subprocess.run([*command, *requirements], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(" ".join(line for line in done.stderr.splitlines() if line.startswith("ERROR")))
    packages = (item["metadata"] for item in json.loads(done.stdout)["install"])
    return {package["name"]: package["version"] for package in packages}


def find_problem(system: str, machine: str, tags: list[str]) -> str:
    """Return why an install on the platform would fail or need a compiler, or "" if it would work."""
    requirements = requirements_for(system, machine)
    try:
        there = resolve_versions(requirements, tags)
        here = resolve_versions(requirements, [])
    except RuntimeError as error:
        return str(error)
    # With --only-binary, pip falls back to an older version that has a wheel. A user's pip would instead
    # compile the newest version, so an older version here is a problem.
    behind = [f"{name} {here[name]}" for name in there.keys() & here.keys() if there[name] != here[name]]
    return f"no wheel for {', '.join(behind)}" if behind else ""


if __name__ == "__main__":
    failures = 0
    for name, platform in PLATFORMS.items():
        problem = find_problem(*platform)
        failures += bool(problem)
        print(f"{name}: {problem or 'resolves from wheels'}", flush=True)
    sys.exit(1 if failures else 0)
