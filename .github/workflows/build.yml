name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle needs the glibc that it was built with, or a later one, so the runner is an old one.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install uv

      - name: Linux - lint, test, build and self-test
        if: runner.os == 'Linux'
        run: |
          .ci/run
          uv build --wheel
          .ci/check-wheel dist/*.whl

      - name: Windows - install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress

      - name: Build
        if: runner.os != 'Linux'
        run: uv run --group bundle python -m resources.installer

      - name: Windows - install, self-test and uninstall
        if: runner.os == 'Windows'
        shell: pwsh
        working-directory: ${{ runner.temp }}
        run: |
          $PSNativeCommandUseErrorActionPreference = $true
          $dist = "$env:GITHUB_WORKSPACE\dist"
          $app = "$env:LOCALAPPDATA\Programs\LogitLab"
          $env:PATH = "$env:SystemRoot\System32"
          $setup = Get-Item "$dist\*-setup.exe"
          if ($setup.Length -gt 90000000) { throw "The installer is larger than 90 MB." }
          Start-Process -Wait $setup.FullName /S
          & "$app\logitlab-cli.exe" --self-test
          Start-Process -Wait "$app\Uninstall LogitLab.exe" /S
          if (Test-Path "$app\LogitLab.exe") { throw "The uninstaller left the program behind." }
          Expand-Archive (Get-Item "$dist\*-portable.zip").FullName portable
          & portable\LogitLab\logitlab-cli.exe --self-test

      - name: macOS - self-test
        if: runner.os == 'macOS'
        working-directory: ${{ runner.temp }}
        run: |
          ditto -x -k "$GITHUB_WORKSPACE"/dist/LogitLab-*.zip .
          PATH=/var/empty LogitLab.app/Contents/MacOS/logitlab --self-test

      - uses: actions/upload-artifact@v4
        with:
          name: LogitLab-${{ runner.os }}
          path: |
            dist/LogitLab-*
            dist/*.whl
          if-no-files-found: error
