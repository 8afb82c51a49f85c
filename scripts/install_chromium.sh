#!/usr/bin/env bash
# Installs a browser for tests/browser, unless there is one. The argument is the Python that has Playwright.
set -euo pipefail

if [ -n "${CHROMIUM:-}" ] || command -v chromium >/dev/null || command -v google-chrome >/dev/null; then
    exit 0
fi
if grep -qs '^ID=debian' /etc/os-release; then
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo apt-get install -y -qq --no-install-recommends chromium
else
    "$1" -m playwright install --with-deps chromium
fi
