//! The tables against the vendor's headers, in the folder that `WARPLINE_CUDA_INCLUDE` names.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use warpline_cuda::occupancy::{Limiter, Multiprocessor, Usage};
use warpline_cuda::{Attribute, NvrtcStatus, RuntimeStatus, Status};

use crate::Outcome;

cases! {
    Headers: constants_layouts_and_signatures_agree, statuses_agree_and_none_is_missing,
        a_wrong_table_is_caught, occupancy_agrees;
}

/// The crate's own tables, read as C that compiles only if they are right.
#[allow(dead_code, non_camel_case_types, non_snake_case, clippy::upper_case_acronyms)]
mod tables {
    use std::ffi::{c_int, c_uint, c_void};
    use std::mem::offset_of;

    use super::{declaration, equal};

    macro_rules! aliases {
        ($($($name:ident),+ = $type:ty;)*) => {
            $($(type $name = $type;)+)*
            pub fn aliases() -> String {
                let sizes = [$($((stringify!($name), size_of::<$name>()),)+)*];
                // This one is opaque here: only a null pointer to it is ever passed.
                let sized = sizes.iter().filter(|(name, _)| *name != "CUDA_RESOURCE_VIEW_DESC");
                sized.map(|(name, size)| equal(&format!("sizeof({name})"), size)).collect()
            }
        };
    }

    macro_rules! constants {
        ($($name:ident = $value:expr,)*) => {
            pub fn constants() -> String {
                [$(equal(stringify!($name), $value)),*].concat()
            }
        };
    }

    macro_rules! structs {
        ($($name:ident { $($field:ident $(as $in_c:literal)?: $type:ty,)* })*) => {
            $(#[repr(C)] struct $name { $($field: $type,)* })*
            pub fn structs() -> String {
                let mut c = String::new();
                $(
                    let name = stringify!($name);
                    c += &equal(&format!("sizeof({name})"), size_of::<$name>());
                    c += &equal(&format!("_Alignof({name})"), align_of::<$name>());
                    $(
                        let field = [$($in_c,)? stringify!($field)][0];
                        c += &equal(&format!("offsetof({name}, {field})"), offset_of!($name, $field));
                        c += &equal(&format!("sizeof((({name}*)0)->{field})"), size_of::<$type>());
                    )*
                )*
                c
            }
        };
    }

    macro_rules! functions {
        ($table:ident, $status:ident; $($name:ident($($arg:ident: $type:ty),*) $($since:literal)?;)*) => {
            pub fn $table() -> String {
                [$(declaration(stringify!($name), &[$(stringify!($type)),*])),*].concat()
            }
        };
    }

    include!("../../src/sys/types.rs");
    include!("../../src/sys/driver.rs");
    include!("../../src/sys/nvrtc.rs");
}

fn equal(expression: &str, value: impl std::fmt::Display) -> String {
    format!("_Static_assert({expression} == {value}, \"{expression}\");\n")
}

fn c_type(rust: &str) -> String {
    if let Some(pointee) = rust.strip_prefix("*mut ") {
        return c_type(pointee) + "*";
    }
    if let Some(pointee) = rust.strip_prefix("*const ") {
        return c_type(pointee) + " const*";
    }
    match rust {
        "c_uint" => "unsigned".into(),
        "usize" => "size_t".into(),
        "f32" => "float".into(),
        "u8" | "u16" | "u64" => format!("uint{}_t", &rust[1..]),
        _ => rust.trim_start_matches("c_").into(),
    }
}

fn declaration(name: &str, parameters: &[&str]) -> String {
    let status = if name.starts_with("nvrtc") { "nvrtcResult" } else { "CUresult" };
    let parameters: Vec<_> = parameters.iter().map(|rust| c_type(rust)).collect();
    let list = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
    equal(&format!("__builtin_types_compatible_p(__typeof__(&{name}), {status} (*)({list}))"), 1)
}

/// With this macro, `cuda.h` declares each symbol by the name that the library exports.
const PRELUDE: &str = "#define __CUDA_API_VERSION_INTERNAL
#include <stddef.h>
#include <cuda.h>
#include <cudaGL.h>
#include <nvrtc.h>
#include <cudaProfilerTypedefs.h>
__typeof__(*(PFN_cuProfilerStart_v4000)0) cuProfilerStart;
__typeof__(*(PFN_cuProfilerStop_v4000)0) cuProfilerStop;
";

pub fn folder() -> Outcome<PathBuf> {
    Ok(std::env::var_os("WARPLINE_CUDA_INCLUDE").ok_or("WARPLINE_CUDA_INCLUDE is not set")?.into())
}

/// Compiles C, and returns the folder that holds the result as `out`.
fn build(c: &str, options: &[&str]) -> Outcome<tempfile::TempDir> {
    let scratch = tempfile::tempdir()?;
    std::fs::write(scratch.path().join("check.c"), c)?;
    // The runtime's package lacks this header, but has the one with the profiler's signatures.
    std::fs::write(scratch.path().join("cudaProfiler.h"), "typedef int CUoutput_mode;")?;
    std::fs::create_dir(scratch.path().join("GL"))?;
    std::fs::write(scratch.path().join("GL/gl.h"), "typedef unsigned GLuint, GLenum;")?;
    let mut cc = Command::new("cc");
    cc.current_dir(&scratch).args(options).args(["check.c", "-o", "out", "-I.", "-I"]);
    crate::finish(cc.arg(std::path::absolute(folder()?)?)).map(|()| scratch)
}

fn accept(checks: &str) -> Outcome {
    let options = ["-fsyntax-only", "-Werror=switch", "-Wno-deprecated-declarations"];
    build(&format!("{PRELUDE}{checks}"), &options).map(drop)
}

fn constants_layouts_and_signatures_agree() -> Outcome {
    use tables::*;
    let mut checks = [aliases(), constants(), structs(), Api(), NvrtcApi()].concat();
    for attribute in Attribute::ALL {
        checks +=
            &equal(&format!("CU_DEVICE_ATTRIBUTE_{}", attribute.name().unwrap()), attribute.code());
    }
    checks += &equal(
        "offsetof(CUDA_RESOURCE_DESC, res.array.hArray)",
        "offsetof(CUDA_RESOURCE_DESC, res)",
    );
    accept(&checks)
}

/// A switch over an enum draws a warning for each value that it leaves out.
fn every_value(name: &str, values: &[(&str, i32)]) -> String {
    let checks: String = values.iter().map(|(name, code)| equal(name, code)).collect();
    let cases: String = values.iter().map(|(name, _)| format!("case {name}: ")).collect();
    format!("{checks}void all_{name}({name} s) {{ switch (s) {{ {cases}; }} }}\n")
}

fn statuses_agree_and_none_is_missing() -> Outcome {
    macro_rules! values {
        ($type:ident) => {
            $type::ALL.iter().map(|s| (s.name().unwrap(), s.code())).collect::<Vec<_>>()
        };
    }
    // The rest of this header needs the compiler's private ones.
    let header = std::fs::read_to_string(folder()?.join("driver_types.h"))?;
    let (_, rest) = header.split_once("enum __device_builtin__ cudaError\n").ok_or("no enum")?;
    let (body, _) = rest.split_once("};").ok_or("no end")?;
    let mut runtime = values!(RuntimeStatus);
    runtime.push(("cudaErrorApiFailureBase", 10_000));
    accept(
        &[
            format!("typedef enum {body} }} cudaError_t;\n"),
            every_value("CUresult", &values!(Status)),
            every_value("nvrtcResult", &values!(NvrtcStatus)),
            every_value("cudaError_t", &runtime),
        ]
        .concat(),
    )
}

fn a_wrong_table_is_caught() -> Outcome {
    accept(&declaration("cuMemAlloc_v2", &["*mut CUdeviceptr", "usize"]))?;
    for wrong in [
        declaration("cuMemAlloc_v2", &["*mut CUdeviceptr", "c_uint"]),
        equal("CU_STREAM_NON_BLOCKING", 2),
        every_value("nvrtcResult", &[("NVRTC_SUCCESS", 0)]),
    ] {
        assert!(accept(&wrong).is_err(), "{wrong}");
    }
    Ok(())
}

fn occupancy_agrees() -> Outcome {
    let (mut questions, mut ours) = (String::new(), Vec::new());
    for sm in Multiprocessor::known() {
        let most = sm.shared_memory_per_block;
        for threads in (32..=1024).step_by(32).chain([1, 33, 100, 1000, 1025]) {
            for registers in [0, 8, 32, 33, 40, 64, 65, 96, 128, 168, 255, 256, 257] {
                for shared in [0, 1, 2176, 3100, 7000, 16_384, 49_152, 49_153, most, most + 1] {
                    let Multiprocessor { capability: c, max_threads, registers_per_block, .. } = sm;
                    let (all, reserved) = (sm.shared_memory, sm.shared_memory_reserved);
                    write!(
                        questions,
                        "{} {} {max_threads} {registers_per_block} ",
                        c.major, c.minor
                    )?;
                    writeln!(
                        questions,
                        "{} {all} {most} {reserved} {threads} {registers} {shared}",
                        sm.registers
                    )?;
                    let found = sm.occupancy(threads, Usage::new(registers, shared));
                    let bits = [
                        Limiter::Warps,
                        Limiter::Registers,
                        Limiter::SharedMemory,
                        Limiter::Blocks,
                    ];
                    let bit = |(i, limiter)| u32::from(found.limited_by.contains(limiter)) << i;
                    ours.push(format!(
                        "{} {}",
                        found.blocks,
                        bits.iter().enumerate().map(bit).sum::<u32>()
                    ));
                }
            }
        }
    }
    let scratch = build(include_str!("occupancy.c"), &[])?;
    let input = scratch.path().join("questions");
    std::fs::write(&input, &questions)?;
    let output =
        Command::new(scratch.path().join("out")).stdin(std::fs::File::open(input)?).output()?;
    let theirs: Vec<_> = str::from_utf8(&output.stdout)?.lines().collect();
    assert_eq!(theirs.len(), ours.len());
    for ((ours, theirs), question) in ours.iter().zip(theirs).zip(questions.lines()) {
        assert_eq!(ours, theirs, "blocks and limiters for {question}");
    }
    Ok(())
}
