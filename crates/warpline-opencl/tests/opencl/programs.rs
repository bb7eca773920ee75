//! Builds, their options and their diagnostics. A failed assertion shows the compiler's raw log.

use warpline_opencl::ErrorKind::{Build, InvalidInput, Io, Unsupported};
use warpline_opencl::*;

use crate::assert_fails;

cases! {
    an_error_has_the_line_of_the_users_file,
    a_good_build_keeps_its_warnings,
    an_include_folder_may_have_any_name,
    definitions_keep_their_text,
    bad_options_and_sources_are_named,
    units_link_with_headers_in_memory,
    a_failed_link_has_its_status,
    binaries_come_back,
    spir_v_runs if |d| Ok(!d.il_versions()?.is_empty() && d.address_bits()? == 64),
    built_in_kernels_open if has_built_in_add,
}

const STORE: &str = "kernel void k(global uint *x) { x[0] = VALUE; }";

/// PoCL lists its built-in kernels, but packages often leave their source out.
fn has_built_in_add(device: &Device) -> Result<bool> {
    if !device.built_in_kernels()?.iter().any(|name| name == "pocl.add.i8") {
        return Ok(false);
    }
    let opened = Program::from_built_in_kernels(&Context::new(device)?, device, &["pocl.add.i8"]);
    Ok(opened.err().and_then(|error| error.status()) != Some(Status::BUILD_PROGRAM_FAILURE))
}

/// What the program's kernel `k` stores.
fn result(queue: &Queue, program: &Program) -> Result<u32> {
    let x = Buffer::zeros(queue, 1)?;
    unsafe { queue.launch(&mut program.kernel("k")?, Grid::new([1]), &[&x]) }?;
    Ok(queue.to_vec(&x)?[0])
}

/// An option that is new in each run, so that a driver's own cache cannot hide the log.
fn uncached() -> String {
    format!("-DRUN={}", std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos())
}

fn an_error_has_the_line_of_the_users_file(queue: &Queue) -> Result<()> {
    let clean =
        "// naïve: error: not one\nkernel void k(global int *x) {\n  x[0] = nope;\n} // end";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my kernel é.cl");
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let latin = clean.chars().map(|c| c as u8).collect();
    for bytes in [clean.into(), saved.into_bytes(), latin] as [Vec<u8>; 3] {
        std::fs::write(&path, bytes).unwrap();
        let source = Source::from_file(&path)?.options(["-DUNUSED=a b"]);
        let error = source.build(queue.context()).unwrap_err();
        let failure = error.build_failure().unwrap();
        let [found] = failure.diagnostics() else { panic!("{error}") };
        let place = (found.file.as_deref(), found.line, found.column, found.severity);
        assert_eq!(place, (path.to_str(), Some(3), Some(10), Severity::Error), "{error}");
        assert!(found.message.contains("nope") && failure.log().contains("é.cl:3:10"), "{error}");
        assert_eq!((error.kind(), error.call()), (Build, Some("clBuildProgram")));
        assert_eq!(
            (failure.status(), failure.source()),
            (Status::BUILD_PROGRAM_FAILURE, Some(source.text()))
        );
        assert_eq!(failure.options().last().unwrap(), "-DUNUSED=a b");
        assert_eq!(failure.logs()[0].device(), queue.device());
    }
    assert_fails(Source::from_file(folder.path().join("absent.cl")), Io, "absent.cl");
    Ok(())
}

fn a_good_build_keeps_its_warnings(queue: &Queue) -> Result<()> {
    let text = "kernel void k(global uint *x) {\n#warning look here\n}";
    for source in [Source::new(text), Source::new(text).header("unused.h", "")] {
        let program = source.name("k.cl").options([uncached()]).build(queue.context())?;
        let log = program.log(queue.device())?;
        let [found] = log.diagnostics() else { panic!("{log}") };
        assert_eq!(
            (found.file.as_deref(), found.line, found.severity),
            (Some("k.cl"), Some(2), Severity::Warning),
            "{log}"
        );
        assert!(found.message.contains("look here"), "{log}");
        assert_eq!(program.source(), Some(text));
    }
    Ok(())
}

fn an_include_folder_may_have_any_name(queue: &Queue) -> Result<()> {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("a b").join("é");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("good.h"), "#define VALUE 41\n").unwrap();
    std::fs::write(folder.join("bad.h"), "\nconstant int wrong = nope;\n").unwrap();
    let (name, text) = (folder.to_str().unwrap(), format!("#include \"good.h\"\n{STORE}"));
    for options in
        [&["-I", name][..], &[&format!("-I{name}")], &["-I", "no such folder", "-I", name]]
    {
        assert_eq!(result(queue, &Program::from_source(queue.context(), &text, options)?)?, 41);
    }
    std::fs::write(folder.join("k.cl"), "#include \"bad.h\"").unwrap();
    let error = Source::from_file(folder.join("k.cl"))?.build(queue.context()).unwrap_err();
    let found = &error.build_failure().unwrap().diagnostics()[0];
    assert_eq!(
        (found.file.as_deref(), found.line),
        (folder.join("bad.h").to_str(), Some(2)),
        "{error}"
    );
    Ok(())
}

fn definitions_keep_their_text(queue: &Queue) -> Result<()> {
    let options = [
        "-DVALUE=SUM + sizeof(TEXT) + LETTER",
        "-D",
        "SUM=100 + 20",
        r#"-DTEXT="a b""#,
        r"-DLETTER='\n'",
    ];
    assert_eq!(result(queue, &Program::from_source(queue.context(), STORE, &options)?)?, 134);
    Ok(())
}

fn bad_options_and_sources_are_named(queue: &Queue) -> Result<()> {
    let build = |source, options| Program::from_source(queue.context(), source, options);
    assert_fails(build(STORE, &["-DVALUE=1", "-no-such-option"]), Build, "-no-such-option");
    assert_fails(build(STORE, &["-w -Werror"]), InvalidInput, "its own string");
    assert_fails(build(STORE, &["-DA=1\n#error"]), InvalidInput, "line break");
    assert_fails(build(STORE, &["-I"]), InvalidInput, "needs a value");
    assert_fails(build("ab\0", &[]), InvalidInput, "NUL character at byte 2");
    assert_fails(
        build(STORE, &["-DVALUE=1"])?.kernel("j"),
        ErrorKind::Driver,
        "the program has: k",
    );
    assert_fails(
        Program::from_built_in_kernels(queue.context(), queue.device(), &["j"]),
        Unsupported,
        "\"j\"",
    );
    Ok(())
}

fn units_link_with_headers_in_memory(queue: &Queue) -> Result<()> {
    let context = queue.context();
    let header = "uint twice(uint x);\n#define VALUE twice(21)";
    let caller = Source::new(format!("#include \"twice.h\"\n{STORE}")).header("twice.h", header);
    let callee = Source::new("uint twice(uint x) { return 2 * x; }").devices(context.devices());
    let program =
        Program::link(context, &[&caller.compile(context)?, &callee.compile(context)?], &[])?;
    assert_eq!(result(queue, &program)?, 42);
    let alone = Source::new(format!("#include \"v.h\"\n{STORE}")).header("v.h", "#define VALUE 7");
    assert_eq!(result(queue, &alone.build(context)?)?, 7);
    Ok(())
}

fn a_failed_link_has_its_status(queue: &Queue) -> Result<()> {
    let unit = Source::new(format!("uint absent(void);\n{STORE}")).options(["-DVALUE=absent()"]);
    let error =
        Program::link(queue.context(), &[&unit.compile(queue.context())?], &[]).unwrap_err();
    assert_eq!((error.kind(), error.call()), (Build, Some("clLinkProgram")), "{error}");
    assert_eq!(Some(error.build_failure().unwrap().status()), error.status());
    Ok(())
}

fn binaries_come_back(queue: &Queue) -> Result<()> {
    let program = Program::from_source(queue.context(), STORE, &["-DVALUE=12"])?;
    let loaded =
        unsafe { Program::from_binary(queue.context(), &program.binary(queue.device())?, &[]) }?;
    assert_eq!((result(queue, &loaded)?, loaded.source()), (12, None));
    assert_eq!((loaded.devices(), loaded.context()), (queue.context().devices(), queue.context()));
    assert_fails(
        unsafe { Program::from_binary(queue.context(), &[b'x'; 64], &[]) },
        Build,
        "failed with",
    );
    assert_fails(program.info::<usize>(0x1166), InvalidInput, "CL_PROGRAM_BINARIES");
    Ok(())
}

fn spir_v_runs(queue: &Queue) -> Result<()> {
    // Each row is an opcode and its operands.
    let instructions: [&[u32]; 15] = [
        &[17, 4],          // Capability Addresses
        &[17, 6],          // Capability Kernel
        &[14, 2, 2],       // MemoryModel Physical64 OpenCL
        &[15, 6, 6, 0x6b], // EntryPoint Kernel %6 "k"
        &[19, 1],          // %1 = TypeVoid
        &[21, 2, 32, 0],   // %2 = TypeInt 32
        &[32, 3, 5, 2],    // %3 = TypePointer CrossWorkgroup %2
        &[33, 4, 1, 3],    // %4 = TypeFunction %1 %3
        &[43, 2, 5, 99],   // %5 = Constant %2 99
        &[54, 1, 6, 0, 4], // %6 = Function %1 None %4
        &[55, 3, 7],       // %7 = FunctionParameter %3
        &[248, 8],         // %8 = Label
        &[62, 7, 5],       // Store %7 %5
        &[253],            // Return
        &[56],             // FunctionEnd
    ];
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, 9, 0];
    for instruction in instructions {
        words.push((instruction.len() as u32) << 16 | instruction[0]);
        words.extend(&instruction[1..]);
    }
    let module: &[u8] = bytemuck::cast_slice(&words);
    let program = unsafe { Program::from_il(queue.context(), module, &[]) }?;
    assert_eq!((result(queue, &program)?, &program.il()?[..]), (99, module));
    Ok(())
}

fn built_in_kernels_open(queue: &Queue) -> Result<()> {
    let program =
        Program::from_built_in_kernels(queue.context(), queue.device(), &["pocl.add.i8"])?;
    let (a, sum) =
        (Buffer::from_slice(queue.context(), &[1i8, 2])?, Buffer::<i8>::zeros(queue, 2)?);
    unsafe { queue.launch(&mut program.kernel("pocl.add.i8")?, Grid::new([2]), &[&a, &a, &sum]) }?;
    assert_eq!(queue.to_vec(&sum)?, [2, 4]);
    Ok(())
}
