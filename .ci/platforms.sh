# shellcheck shell=bash
# The stages for other systems, drivers and compilers. .ci/run reads this file, and runs any of them by name.
# Each installs what it needs.

windows=x86_64-pc-windows-gnu
arm=aarch64-unknown-linux-gnu

# Its two lines take about as long.
platforms() {
  in_turn tools
  in_turn wine arm &
  local other=$!
  in_turn rusticl gpu_compilers widths new_pocl
  wait $other
}

# Cargo of a toolchain that has other systems' standard libraries, or their source. Rustup may not be there to add them.
cross_cargo() {
  [ -x "$dir/rust/bin/cargo" ] || flock "$dir" micromamba create --quiet --yes --prefix "$dir/rust" --channel conda-forge --no-deps \
    {rust,rust-src,rust-std-{x86_64-unknown-linux-gnu,x86_64-pc-windows-msvc,aarch64-apple-darwin}}=1.96.0 >&2
  PATH=$dir/rust/bin:$PATH CARGO_TARGET_DIR=$dir/${cross:-cross} cargo "$@"
}

# The libraries and the command. Checking the tests too would take several times as long.
stage_types() {
  cross=types RUSTFLAGS="-D warnings" cross_cargo check --quiet --locked -p warpline-cli \
    --target x86_64-pc-windows-msvc --target aarch64-apple-darwin
}

# Builds for the target $1, whose C compiler is $2, and prints cargo's messages.
cross_build() {
  local name=${1//-/_}
  (
    export RUSTC_BOOTSTRAP=1 "CARGO_TARGET_${name^^}_LINKER=$2" "CC_$name=$2"
    cross_cargo build --quiet --locked -Zbuild-std --target "$1" --message-format json-render-diagnostics "${@:3}"
  )
}

# Wine has no GPU, and so runs the host back end.
stage_wine() {
  from_debian wine wine64 gcc-mingw-w64-x86-64-win32
  cross_cargo --version
  local gcc=x86_64-w64-mingw32-gcc rustlib=$dir/rust/lib/rustlib part built suite
  mkdir -p "$rustlib/$windows/lib"
  for part in rsbegin rsend; do
    RUSTC_BOOTSTRAP=1 "$dir/rust/bin/rustc" --target $windows --emit obj --cap-lints allow -o "$rustlib/$windows/lib/$part.o" \
      "$rustlib/src/rust/library/rtstartup/$part.rs"
  done
  built=$(cross_build $windows $gcc -p warpline -p warpline-cli --test conformance --bin warpline)
  export WINEPREFIX=$dir/wine WINEPATH=$dir/wine-libraries WINEDEBUG=-all WARPLINE_TEST_SCALE=small
  unset WARPLINE_REQUIRE WARPLINE_NVRTC
  mkdir -p "$WINEPATH"
  $gcc -shared -o "$WINEPATH/bcryptprimitives.dll" .ci/bcryptprimitives.c -ladvapi32
  suite=$(executable conformance <<<"$built")
  # Wine ends a process's other threads with SIGQUIT. On a busy machine that can kill the process, after its last case.
  env -C crates/warpline timeout 1200 wine "$suite" "${filter[@]:-host::}" | tee "$logs/wine-cases" ||
    { [ "${PIPESTATUS[0]}" = 131 ] && grep -q '^test result: ok' "$logs/wine-cases"; }
  timeout 600 wine "$(executable warpline <<<"$built")" doctor --thorough host --length 100003
}

stage_arm() {
  from_debian qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  local suite
  suite=$(cross_build $arm aarch64-linux-gnu-gcc -p warpline --test conformance | executable conformance)
  unset WARPLINE_REQUIRE WARPLINE_NVRTC
  QEMU_LD_PREFIX=/usr/aarch64-linux-gnu WARPLINE_TEST_RUNNER=qemu-aarch64 WARPLINE_TEST_SCALE=small \
    env -C crates/warpline timeout 2400 qemu-aarch64 "$suite" "${filter[@]:-host::}"
}

# Mesa needs a later C library than Debian 12 has, and so lives in a folder of Debian 13's, from this system's mirror.
install_mesa() {
  from_debian mmdebstrap bubblewrap debian-archive-keyring
  [ ! -d "$dir/mesa" ] || return 0
  local mirror
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Codename: bookworm' | sort -u | sed -n 1p)
  rm -rf "$dir/mesa.part"
  mmdebstrap --quiet --variant=extract --include=mesa-opencl-icd,ocl-icd-libopencl1 \
    --aptopt='APT::Default-Release "trixie-backports"' trixie "$dir/mesa.part" \
    "deb $mirror trixie main" "deb $mirror trixie-backports main"
  mv "$dir/mesa.part" "$dir/mesa"
}

# Runs cases on Mesa's driver for the CPU.
on_rusticl() {
  local suite
  suite=$(conformance_program)
  RUSTICL_ENABLE=llvmpipe MESA_SHADER_CACHE_DISABLE=true WARPLINE_REQUIRE=opencl WARPLINE_TEST_SCALE=small \
    timeout 1800 bwrap --die-with-parent --bind "$dir/mesa" / --symlink usr/lib /lib --symlink usr/lib64 /lib64 \
    --dev /dev --ro-bind /proc /proc --ro-bind /sys /sys --tmpfs /tmp --ro-bind "$suite" /conformance /conformance "$@"
}

# Like many GPUs the device has no f64, until it is asked for an experimental one.
stage_rusticl() {
  install_mesa
  local ignored left_out=(
    # llvmpipe flushes subnormal numbers in some functions. Its f64 has an inexact mul_add, % and sin, and may
    # round to f16 wrongly beside a tie.
    --skip={f32,f64}_{is_exact,functions_are_close} --skip={expressions::floats,doubles_are_rounded_as_half_does}
    # It is very slow to compile these.
    --skip={a_large_element_is_overwritten,arrays_cannot_overflow_a_stack,derived_orders}
    --skip={sorts_take_only_the_elements,frontiers_stay_on_the_device}
  )
  # The primitives get a GPU's kernels, but for those that would then take minutes.
  local slow=(opencl::{iterators::operators_keep_order,ordered::merges::ties_take,programs::bounded::lengths_stay}
    opencl::{programs::destinations::reductions_stay,tables::groups::few_and_many,tables::hashed::a_short_map})
  # Mesa's own optimizer is whole. LLVM's, and wide vectors, would take several times as long.
  export GALLIVM_PERF=nopt LP_NATIVE_VECTOR_WIDTH=128
  RUSTICL_DEVICE_TYPE=gpu on_rusticl "${left_out[@]}" "${slow[@]/#/--skip=}" "${primitives[@]}"
  on_rusticl "${left_out[@]}" "${filter[@]:-${slow[@]}}" "${filter[@]:-opencl::language::}" | tee "$logs/rusticl.cases"
  mapfile -t ignored < <(awk '/ignored \(no f64\)/ { print $2 }' "$logs/rusticl.cases")
  [ ${#ignored[@]} != 0 ] || return 0
  export RUSTICL_FEATURES=fp64
  # With the two settings above, llvmpipe gets a product of i16s wrong.
  local apart=opencl::language::integers::of_i16
  on_rusticl --exact --skip=$apart "${ignored[@]}"
  unset GALLIVM_PERF LP_NATIVE_VECTOR_WIDTH
  on_rusticl --exact $apart
}

# Unpacked, since installing it would give the system a second OpenCL driver.
install_ocloc() {
  from_debian libigc1 libigdfcl1 libigdgmm12
  [ ! -d "$dir/ocloc" ] || return 0
  env -C "$logs" apt-get download -qq intel-opencl-icd
  dpkg-deb --extract "$logs"/intel-opencl-icd_*.deb "$dir/ocloc"
}

# Compiles the program $1 for the GPU $2, and says nothing unless that fails.
compile_for_gpu() {
  local log out=$1.$2
  case $2 in
  gfx*)
    log=$(clang-19 -x cl -cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -target amdgcn-amd-amdhsa -mcpu="$2" -O3 -w \
      --rocm-device-lib-path="$dir/rocm/lib/amdgcn/bitcode" -c "$1" -o "$out" 2>&1)
    ;;
  *)
    log=$(LD_LIBRARY_PATH=$dir/ocloc/usr/lib/x86_64-linux-gnu timeout 600 "$dir/ocloc/usr/bin/ocloc" compile -file "$1" \
      -device "$2" -options "-cl-std=CL1.2 -w" -out_dir "$out" 2>&1)
    ;;
  esac || fail "$1 does not compile for $2: $log"
}

# AMD's GPUs get the kernels with no warps, and Intel's those with sub-groups of 16. The algorithms on strings have
# no kernel of their own, so their programs are sampled apart.
stage_gpu_compilers() {
  from_debian clang-19
  [ -d "$dir/rocm" ] || micromamba create --quiet --yes --prefix "$dir/rocm" --channel conda-forge --no-deps rocm-device-libs=6.4.3
  install_ocloc
  local saved=$dir/gpu-programs kind gpu files
  rm -rf "$saved" && mkdir -p "$saved"/{primitives,strings}
  save() {
    WARPLINE_TEST_SCALE=small WARPLINE_TEST_CUDA_SOURCES=$saved/$1 WARPLINE_TEST_INTEL_SOURCES=1 on_intel conformance --quiet "${@:2}"
  }
  save primitives "${primitives[@]}"
  save strings opencl::strings::
  export -f compile_for_gpu fail
  export dir
  for gpu in gfx90a gfx1100 tgllp; do
    case $gpu in gfx*) kind=cl ;; *) kind=intel ;; esac
    # The longest program of each first kernel, whose name starts its file's.
    files=$(ls -S "$saved"/*/*.$kind | awk '{ name = $0; sub(/-[^-]*$/, "", name) } !seen[name]++')
    for kernel in map_grid map_squares cooperate combine_columns combine_tiles find_maxima; do
      grep -q "/$kernel-" <<<"$files" || fail "no case has made a program of $kernel"
    done
    xargs -d '\n' -I FILE -P "$(nproc)" bash -c 'compile_for_gpu "$@"' bash FILE $gpu <<<"$files"
    echo "$gpu: $(wc -l <<<"$files") programs compile: $(sed "s|^$saved/||; s/-[^-]*$//" <<<"$files" | sort | xargs)"
  done
}

# The widths of sub-group that the sub_groups stage leaves out.
stage_widths() {
  in_sub_groups 8 32 64
}

# The primitives on PoCL 7, with the other kernels that need a workaround there. PoCL 5 and 6 must be refused.
stage_new_pocl() {
  on_pocl() {
    [ -d "$dir/pocl$1" ] || micromamba create --quiet --yes --prefix "$dir/pocl$1" --channel conda-forge "pocl-cpu=$1"
    OCL_ICD_VENDORS=$dir/pocl$1/etc/OpenCL/vendors POCL_CACHE_DIR=$dir/pocl$1-cache WARPLINE_TEST_SCALE=small \
      conformance "${@:2}"
  }
  on_pocl 7.1 "${primitives[@]}" opencl::{limits::stacks,iterators::pages_are_combined} \
    opencl::{programs::bounded::lengths_stay_on_the_device,tables::expansion::failures_are_reported}
  local version said
  for version in 5.0 6.0; do
    said=$(on_pocl $version --list 2>&1)
    grep "opencl is absent: PoCL $version gives wrong answers" <<<"$said" || fail "PoCL $version was not refused"
  done
}
