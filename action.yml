name: Set up zesim
description: Installs the simulator of Intel's NPU and GPU, and caches its kernels, compiler and verdicts

inputs:
  package:
    description: A wheel's path, which may hold a *, or a requirement for pip. By default zesim is built from this action's own source
    default: ""
  compiler:
    description: The versions of Intel's NPU compiler to install, such as "7.29", with spaces between them
    default: ""
  cache:
    description: Whether to keep the built wheel, the compiler, kernels and verdicts between runs
    default: "true"

runs:
  using: composite
  steps:
    - name: Choose the folders and the cache keys
      id: plan
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
        COMPILER: ${{ inputs.compiler }}
        CACHE: ${{ inputs.cache }}
        MATRIX: ${{ toJSON(matrix) }}
      run: |
        refuse() { echo "::error::$1"; exit 1; }
        digest() { sha256sum | cut -c1-16; }
        [[ $RUNNER_OS == Linux ]] || refuse "zesim runs only on Linux."
        [[ $CACHE == true || $CACHE == false ]] || refuse "The input 'cache' must be true or false."
        [[ $COMPILER =~ ^[0-9.[:space:]]*$ ]] || refuse "The input 'compiler' takes versions, such as 7.29."

        echo "ZESIM_CACHE_DIR=$(realpath -m "${ZESIM_CACHE_DIR:-$RUNNER_TEMP/zesim-cache}")" >>"$GITHUB_ENV"
        {
          echo "compiler-key=zesim-compiler-$(xargs <<<"$COMPILER" | tr ' ' -)"
          # Each job of a matrix has its own, or the last to finish would displace what the others learnt.
          echo "results-prefix=zesim-results-$(digest <<<"$GITHUB_WORKFLOW $GITHUB_JOB $MATRIX")-"
          if [[ -z $PACKAGE ]]; then
            cd "$GITHUB_ACTION_PATH"
            # hashFiles() sees only the workspace. The wheel is linked with the system's libraries.
            sources=$(find . \( -path ./.git -o -path ./build \) -prune -o -type f -print0 | sort -z | xargs -0 sha256sum | digest)
            echo "wheel-key=zesim-wheel-$RUNNER_ARCH-$(digest </etc/os-release)-$sources"
          fi
        } >>"$GITHUB_OUTPUT"

    # A wheel from the cache needs them too, for their libraries.
    - name: Install system packages
      if: inputs.package == '' || inputs.compiler != ''
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
        COMPILER: ${{ inputs.compiler }}
      run: |
        wanted=()
        [[ -n $PACKAGE ]] || read -ra wanted < <(grep -v '^#' "$GITHUB_ACTION_PATH/cmake/packages.txt" | xargs)
        [[ -z $COMPILER || -n ${ZESIM_WINE-} ]] || wanted+=(wine64)
        "$GITHUB_ACTION_PATH/cmake/system-packages" install "${wanted[@]}"

    - name: Restore the wheel
      id: wheel
      if: inputs.package == '' && inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/zesim-wheel
        key: ${{ steps.plan.outputs.wheel-key }}

    - name: Build the wheel
      if: inputs.package == '' && steps.wheel.outputs.cache-hit != 'true'
      shell: bash
      run: |
        python3 -m pip wheel --no-deps --wheel-dir "$RUNNER_TEMP/zesim-wheel" "$GITHUB_ACTION_PATH" \
          --config-settings=build-dir="$RUNNER_TEMP/zesim-build" --config-settings=cmake.define.CMAKE_UNITY_BUILD=ON

    # Now, since a job that fails saves nothing at its end.
    - name: Save the wheel
      if: inputs.package == '' && inputs.cache == 'true' && steps.wheel.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/zesim-wheel
        key: ${{ steps.plan.outputs.wheel-key }}

    - name: Install zesim
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: |
        package=${PACKAGE:-$RUNNER_TEMP/zesim-wheel/*.whl}
        matches=()
        [[ $package != *.whl ]] || mapfile -t matches < <(compgen -G "$package")
        # Another build of the same version may be there already.
        python3 -m pip install --force-reinstall -- "${matches[@]:-$package}"
        python3 -m zesim --version

    - name: Restore Intel's compiler
      id: compiler
      if: inputs.compiler != '' && inputs.cache == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ env.ZESIM_CACHE_DIR }}/compilers
        key: ${{ steps.plan.outputs.compiler-key }}

    - name: Install Intel's compiler
      if: inputs.compiler != ''
      shell: bash
      env:
        COMPILER: ${{ inputs.compiler }}
      run: xargs -r -n 1 python3 -m zesim compiler install <<<"$COMPILER"

    - name: Save Intel's compiler
      if: inputs.compiler != '' && inputs.cache == 'true' && steps.compiler.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ env.ZESIM_CACHE_DIR }}/compilers
        key: ${{ steps.plan.outputs.compiler-key }}

    # An entry cannot change, so each run starts from the newest and saves one of its own.
    - name: Cache kernels and verdicts
      if: inputs.cache == 'true'
      uses: actions/cache@v4
      with:
        path: |
          ${{ env.ZESIM_CACHE_DIR }}/*
          !${{ env.ZESIM_CACHE_DIR }}/compilers
        key: ${{ steps.plan.outputs.results-prefix }}${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.plan.outputs.results-prefix }}
