name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - name: Allow the namespaces that the tests and Codex's sandbox use
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: xvfb-run --auto-servernum bash .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - run: node test/rig/install.js
      - run: npx mocha "test/unit/**/*.test.ts" test/fleet/{every-system,running,merging}.test.ts

  # The rig's sandbox needs a POSIX system.
  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    steps:
      - name: Check files out with the line ends that the tests compare
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      # Those left out need a login shell, a colon in a file's name, or the removal of an open file.
      - run: >-
          node node_modules/mocha/bin/mocha.js "test/unit/**/*.test.ts" test/fleet/every-system.test.ts
          --ignore "test/unit/core/{login-path,review,transcript}.test.ts"
