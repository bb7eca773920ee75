//! NVRTC, with no GPU.

use warpline_cuda::*;

use crate::{Outcome, refused};

cases! {
    Nvrtc: makes_cubins_and_ptx, errors_have_their_places, saved_forms_agree,
        warnings_follow_every_good_build, headers_and_options_stay_whole, bad_input_is_named,
        templates_get_symbols, the_gpu_tests_kernels_compile;
}

const AMPERE: Capability = Capability::new(8, 0);

fn compile(source: Source) -> Result<Compiled> {
    Nvrtc::load()?.compile(&source, Target::Cubin(AMPERE))
}

fn makes_cubins_and_ptx() -> Outcome {
    let (nvrtc, source) =
        (Nvrtc::load()?, Source::new("k.cu", "extern \"C\" __global__ void k() {}"));
    assert!(compile(source.clone())?.image().starts_with(b"\x7fELF"));
    let ptx = nvrtc.compile(&source, Target::Ptx(AMPERE))?;
    assert!(str::from_utf8(ptx.image())?.contains(".entry k"));
    let newest = *nvrtc.supported_architectures().last().unwrap();
    assert_eq!(nvrtc.target_for(Capability::new(99, 0))?, Target::Ptx(newest));
    assert_eq!(nvrtc.target_for(AMPERE)?, Target::Cubin(AMPERE));
    refused(nvrtc.target_for(Capability::new(3, 0)), ErrorKind::Unsupported, "3.0");
    Ok(())
}

const BROKEN: &str = "// é\n__global__ void k(int* p) {\n\t/* 漢 */ *p = missing;\n}\n";

fn errors_have_their_places() -> Outcome {
    let source = Source::new("a (b)/é.cu", BROKEN).option("-DA=1");
    let error = refused(compile(source), ErrorKind::Build, "\"missing\" is undefined");
    assert_eq!(error.nvrtc_status(), Some(NvrtcStatus::COMPILATION));
    assert_eq!(error.call(), Some("nvrtcCompileProgram"));
    let failure = error.build_failure().unwrap();
    assert_eq!((failure.source(), &*failure.options()[0]), (Some(BROKEN), "-DA=1"));
    let expected = "a (b)/é.cu:3:17: error: identifier \"missing\" is undefined";
    assert_eq!(failure.diagnostics().iter().map(|d| d.to_string()).collect::<Vec<_>>(), [expected]);
    Ok(())
}

fn saved_forms_agree() -> Outcome {
    let diagnose = |text: &str| {
        compile(Source::new("k.cu", text))
            .unwrap_err()
            .build_failure()
            .unwrap()
            .diagnostics()
            .to_vec()
    };
    for form in
        [BROKEN.replace('\n', "\r\n"), BROKEN.replace('\n', "\r"), format!("\u{feff}{BROKEN}")]
    {
        assert_eq!(diagnose(&form), diagnose(BROKEN), "{form:?}");
    }
    Ok(())
}

fn warnings_follow_every_good_build() -> Outcome {
    // With a driver present, NVRTC has a cache of its own.
    for _ in 0..2 {
        let text = "__global__ void k() {\n int unused;\n}";
        let compiled = compile(Source::new("k.cu", text).option("--ptxas-options=-v"))?;
        let places: Vec<_> = compiled.warnings().iter().map(|w| (w.severity, w.line)).collect();
        assert_eq!(places, [(Severity::Warning, Some(2))]);
        assert!(compiled.log().contains("registers"), "{}", compiled.log());
    }
    Ok(())
}

fn headers_and_options_stay_whole() -> Outcome {
    let root = tempfile::tempdir()?;
    let folder = root.path().join("a b/é");
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join("disk.h"), "#define DISK 1\r\n")?;
    let text =
        "#include \"disk.h\"\n#include \"given.h\"\nstatic_assert(DISK + GIVEN + SUM == 6, \"\");";
    let source = Source::new("k.cu", text)
        .options([format!("-I{}", folder.display()), "-DSUM=1 + 2".into()]);
    compile(source.clone().header("given.h", "#define GIVEN 2"))?;
    let error = compile(source.header("given.h", "\n#error no")).unwrap_err();
    let first = &error.build_failure().unwrap().diagnostics()[0];
    assert!(first.file.as_ref().unwrap().ends_with("given.h") && first.line == Some(2), "{first}");
    Ok(())
}

fn bad_input_is_named() -> Outcome {
    let error =
        refused(compile(Source::new("k.cu", "").option("--bad")), ErrorKind::Build, "--bad");
    assert_eq!(error.build_failure().unwrap().diagnostics()[0].severity, Severity::Error);
    refused(compile(Source::new("k.cu", "ab\0")), ErrorKind::InvalidInput, "NUL byte at offset 2");
    Ok(())
}

fn templates_get_symbols() -> Outcome {
    let text = "template <class T> __global__ void k(T*) {}";
    let compiled = compile(Source::new("k.cu", text).instantiate("k<int>"))?;
    assert_eq!((compiled.symbol("k<int>"), compiled.symbol("k")), (Some("_Z1kIiEvPT_"), None));
    Ok(())
}

fn the_gpu_tests_kernels_compile() -> Outcome {
    let example =
        Source::new("matrix_product.cu", include_str!("../../examples/matrix_product.cu"));
    for source in crate::gpu::linked_sources().into_iter().chain([crate::gpu::source(), example]) {
        assert_eq!(compile(source)?.warnings(), []);
    }
    Ok(())
}
