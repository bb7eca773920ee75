//! Has the C compiler check the crate's tables against the Khronos headers.

use std::io::Write;
use std::mem::offset_of;
use std::process::{Command, Stdio};

use libtest_mimic::Trial;
use warpline_opencl::{Error, Result, Status};

#[allow(dead_code, non_camel_case_types)]
#[path = "../../src/sys/types.rs"]
mod types;

pub struct Function {
    since: &'static str,
    pub name: &'static str,
    parameters: &'static [&'static str],
    returns: &'static str,
}

macro_rules! constants {
    ($($name:ident: $type:ty = $value:literal;)*) => {
        const CONSTANTS: &[(&str, u64)] = &[$((stringify!($name), $value)),*];
    };
}
include!("../../src/sys/constants.rs");

macro_rules! functions {
    (
        status { $($sv:literal $s:ident($($sa:ident: $st:ty),*);)* }
        create { $($cv:literal $c:ident($($ca:ident: $ct:ty),*) -> $cr:ty;)* }
        plain { $($pv:literal $p:ident($($pa:ident: $pt:ty),*) -> $pr:ty;)* }
    ) => {
        pub const FUNCTIONS: &[Function] = &[
            $(functions!($sv $s($($st),*) -> cl_int),)*
            $(functions!($cv $c($($ct,)* *mut cl_int) -> $cr),)*
            $(functions!($pv $p($($pt),*) -> $pr),)*
        ];
    };
    ($since:literal $name:ident($($type:ty),*) -> $returns:ty) => {
        Function {
            since: $since,
            name: stringify!($name),
            parameters: &[$(stringify!($type)),*],
            returns: stringify!($returns),
        }
    };
}
include!("../../src/sys/functions.rs");

impl Function {
    pub fn is_required(&self) -> bool {
        self.since.starts_with("1.")
    }
}

/// Runs the C compiler on `source`.
pub fn compile(source: &str, args: &[&str]) -> Result<()> {
    let run = || {
        let mut child = Command::new(std::env::var_os("CC").unwrap_or("cc".into()))
            .args(["-x", "c", "-", "-w"])
            .args(args)
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        child.stdin.take().unwrap().write_all(source.as_bytes())?;
        child.wait_with_output()
    };
    match run() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => Err(Error::custom(String::from_utf8_lossy(&output.stderr))),
        Err(error) => Err(Error::custom(format!("cannot run the C compiler: {error}"))),
    }
}

fn check(version: u32, code: &str) -> Result<()> {
    let includes =
        "#include <CL/cl.h>\n#include <CL/cl_ext.h>\n#include <CL/cl_gl.h>\n#include <CL/cl_egl.h>";
    let source = format!(
        "#define CL_TARGET_OPENCL_VERSION {version}\n{includes}\n#include <stddef.h>\n{code}"
    );
    compile(&source, &["-fsyntax-only"])
}

fn assertion(condition: String) -> String {
    format!("_Static_assert({condition}, {condition:?});\n")
}

fn same_type(left: &str, right: &str) -> String {
    assertion(format!("__builtin_types_compatible_p({left}, {right})"))
}

fn c_type(rust: &str) -> String {
    // `stringify!` may put white space after a star, and break lines.
    let rust = &*rust.split_whitespace().collect::<Vec<_>>().join(" ").replace("* ", "*");
    match rust.split_once(' ') {
        Some(("*const", pointee)) if pointee.starts_with("*const") => {
            format!("{} *", c_type(pointee))
        }
        Some(("*const", pointee)) => format!("{} const *", c_type(pointee)),
        Some(("*mut", pointee)) => format!("{} *", c_type(pointee)),
        _ => match rust {
            "()" | "c_void" => "void",
            "c_char" => "char",
            "u8" => "unsigned char",
            "i32" => "int32_t",
            "u32" => "uint32_t",
            "u64" => "uint64_t",
            "usize" => "size_t",
            "isize" => "intptr_t",
            other => other,
        }
        .to_owned(),
    }
}

fn c_list<'a>(types: impl IntoIterator<Item = &'a str>) -> String {
    types.into_iter().map(|rust| c_type(rust.trim())).collect::<Vec<_>>().join(", ")
}

/// Defines the crate's callback types in C, and checks its other aliases.
fn aliases() -> String {
    let items = include_str!("../../src/sys/types.rs").split("pub(crate) type ").skip(1);
    let translate = |item: &str| {
        let (name, rust) = item.split_once(';').unwrap().0.split_once(" =").unwrap();
        match (rust.trim(), rust.split_once("fn(")) {
            (_, Some((_, rest))) => {
                let (parameters, rest) = rest.split_once(')').unwrap();
                let returns = if rest.contains("-> cl_int") { "cl_int" } else { "void" };
                format!("typedef {returns} (*{name})({});\n", c_list(parameters.split(',')))
            }
            ("*mut c_void", _) => same_type(name, &format!("struct _{name} *")),
            (integer, _) => same_type(name, &c_type(integer)),
        }
    };
    items.map(translate).collect()
}

fn constants() -> Result<()> {
    let mut code: String =
        CONSTANTS.iter().map(|(name, value)| assertion(format!("{name} == {value}ull"))).collect();
    for status in Status::ALL {
        // The codes of extensions may be in a header for another system, or in none.
        let (name, optional) = (status.name().unwrap(), i32::from(status.code() <= -1000));
        let same = assertion(format!("{name} == {}", status.code()));
        code += &format!("#if !{optional} || defined({name})\n{same}#endif\n");
    }
    check(300, &code)?;
    assert!(check(300, &assertion("CL_SUCCESS == 1".into())).is_err());
    Ok(())
}

fn layouts() -> Result<()> {
    fn field_size<S, F>(_: fn(&S) -> &F) -> usize {
        size_of::<F>()
    }
    let mut code = String::new();
    macro_rules! layout {
        ($name:ident: $($field:ident)*) => {
            let name = stringify!($name);
            code += &assertion(format!("sizeof({name}) == {}", size_of::<types::$name>()));
            code += &assertion(format!("_Alignof({name}) == {}", align_of::<types::$name>()));
            $(let (field, size) = (stringify!($field), field_size(|s: &types::$name| &s.$field));
            code += &assertion(format!("offsetof({name}, {field}) == {}", offset_of!(types::$name, $field)));
            code += &assertion(format!("sizeof((({name} *)0)->{field}) == {size}"));)*
        };
    }
    layout!(cl_buffer_region: origin size);
    layout!(cl_image_format: image_channel_order image_channel_data_type);
    layout!(cl_image_desc: image_type image_width image_height image_depth image_array_size
        image_row_pitch image_slice_pitch num_mip_levels num_samples buffer);
    check(300, &code)
}

/// Each function has the header's type, and is declared from its version on, and not before.
fn signatures() -> Result<()> {
    for version in [120, 200, 210, 300] {
        let mut code =
            aliases() + &same_type("GlContextInfoFn", "__typeof__(&clGetGLContextInfoKHR)");
        for function in FUNCTIONS {
            let Function { since, name, parameters, returns } = function;
            // An extension's functions are declared in every version.
            code += &if since.replace('.', "").parse::<u32>().unwrap_or(0) * 10 <= version {
                let own = format!("{} ({})", c_type(returns), c_list(parameters.iter().copied()));
                same_type(&format!("__typeof__({name})"), &own)
            } else {
                format!("int {name};\n")
            };
        }
        check(version, &code)?;
    }
    assert!(check(300, &same_type("__typeof__(clFlush)", "cl_int (cl_context)")).is_err());
    Ok(())
}

pub fn trials() -> Vec<Trial> {
    let ignored = crate::may_lack("headers") && check(300, "").is_err();
    let tests =
        [("constants", constants as fn() -> _), ("layouts", layouts), ("signatures", signatures)];
    tests
        .map(|(name, test)| {
            crate::trial(format!("headers::{name}"), test).with_ignored_flag(ignored)
        })
        .into()
}
