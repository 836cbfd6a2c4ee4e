name: Binaries and wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # Linux binaries run on the system that built them and on later ones, hence the oldest.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build the program, and try it
        run: |
          cargo install --locked --path crates/raykiln --root package --no-track
          package/bin/raykiln render examples/pokeball.toml
          cp -r README.md CHANGELOG.md LICENSE-* docs examples package
          mkdir dist
          tar -czf "dist/raykiln-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C package .
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --out dist
          manylinux: "2_28"
      - name: Try the wheel
        run: |
          python -m pip install dist/*.whl
          python -c "import raykiln; assert raykiln.render('examples/pokeball.toml', size=(8, 6)).any()"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist
