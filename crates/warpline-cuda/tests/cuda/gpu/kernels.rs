use warpline_cuda::occupancy::{Multiprocessor, Usage};
use warpline_cuda::*;

use super::{CALLEE, CALLER, Gpu, counting, linked_sources, one, source};
use crate::{Outcome, refused};

cases! {
    Gpu: arguments_arrive, mistakes_are_named, shared_memory_grows, blocks_cooperate,
        variables_are_found, ptx_loads_with_options, files_load, parts_link, occupancy_is_the_drivers;
    GpuAndNvcc: the_toolkits_files_load_and_link;
}

fn arguments_arrive() -> Outcome {
    let gpu = Gpu::new()?;
    let mut x = gpu.stream.zeros::<u32>(1)?;
    gpu.run("count", LaunchConfig::new((2, 3, 4), (5, 6, 7)), (&mut x,))?;
    gpu.run("count", LaunchConfig::cover(0, 32), (&mut x,))?;
    gpu.run("affine", one(), (&mut x, ByValue([2u32, 1]), true))?;
    let packed = [x.address(), 100, 1];
    // SAFETY: the block holds a pointer, a padded `unsigned` and a `size_t`, as `add` takes.
    unsafe {
        gpu.stream.launch_packed(&gpu.module.function("add")?, one(), bytemuck::bytes_of(&packed))
    }?;
    assert_eq!(gpu.stream.download(&x)?, [5040 * 2 + 1 + 100]);
    let mut floats = gpu.stream.upload(&[1.0f32, 2.0])?;
    gpu.run("scale<float>", one(), (floats.slice_mut(1..)?, 1.5f32))?;
    assert_eq!(gpu.stream.download(&floats)?, [1.0, 3.0]);
    Ok(())
}

fn mistakes_are_named() -> Outcome {
    let gpu = Gpu::new()?;
    let x = gpu.stream.zeros::<u32>(1)?;
    refused(gpu.module.function("absent"), ErrorKind::NotFound, "\"absent\"");
    let too_large = gpu.run("count", LaunchConfig::new(1, 2048), (&x,));
    refused(too_large, ErrorKind::InvalidInput, "it allows 1024 threads");
    if driver_version()? >= Version::new(12, 4) {
        refused(gpu.run("add", one(), (&x,)), ErrorKind::InvalidInput, "takes 3 arguments, not 1");
        let narrow = gpu.run("add", one(), (&x, 1u32, 1u32));
        refused(narrow, ErrorKind::InvalidInput, "argument 3 of add takes 8 bytes, not 4");
    }
    assert_eq!(gpu.stream.download(&x)?, [0]);
    Ok(())
}

fn shared_memory_grows() -> Outcome {
    let (gpu, len) = (Gpu::new()?, 15 * 1024);
    let (reverse, mut x) = (gpu.module.function("reverse")?, gpu.stream.upload(&counting(len))?);
    let config = LaunchConfig::new(1, 256).shared_memory(4 * len);
    refused(gpu.run("reverse", config, (&mut x, len)), ErrorKind::InvalidInput, "49152 bytes");
    reverse.set_max_dynamic_shared_memory(4 * len as usize)?;
    reverse.set_cache_preference(CachePreference::Shared)?;
    reverse.set_shared_memory_carveout(100)?;
    gpu.run("reverse", config, (&mut x, len))?;
    assert!(gpu.stream.download(&x)?.into_iter().eq((0..len).rev()));
    Ok(())
}

fn blocks_cooperate() -> Outcome {
    let gpu = Gpu::new()?;
    let (most, mut x) = (
        gpu.module.function("rendezvous")?.max_resident_blocks(256, 0)?,
        gpu.stream.zeros::<u32>(1)?,
    );
    gpu.run("rendezvous", LaunchConfig::new(most, 256).cooperative(), (&mut x,))?;
    assert_eq!(gpu.stream.download(&x)?, [most]);
    let too_many = gpu.run("rendezvous", LaunchConfig::new(most + 1, 256).cooperative(), (&mut x,));
    assert_eq!(too_many.unwrap_err().status(), Some(Status::COOPERATIVE_LAUNCH_TOO_LARGE));
    Ok(())
}

fn variables_are_found() -> Outcome {
    let gpu = Gpu::new()?;
    gpu.stream.write(gpu.module.global("table")?, &[1u32, 2, 3, 4])?;
    gpu.run("sum_table", LaunchConfig::new(1, 4), ())?;
    assert_eq!(gpu.stream.download(&gpu.module.global::<u32>("total")?)?, [10]);
    refused(gpu.module.global::<u64>("total"), ErrorKind::InvalidInput, "4 bytes");
    refused(gpu.module.global::<u8>("absent"), ErrorKind::NotFound, "\"absent\"");
    Ok(())
}

fn ptx(source: &Source) -> Outcome<String> {
    let compiled = Nvrtc::load()?.compile(source, Target::Ptx(Device::get(0)?.capability()?))?;
    Ok(String::from_utf8(compiled.image().to_vec())?)
}

fn ptx_loads_with_options() -> Outcome {
    let (context, ptx) = (Context::primary(&Device::get(0)?)?, ptx(&source())?);
    let (capability, plain) = (context.device().capability()?, JitOptions::default);
    let registers = |options: JitOptions| -> Result<u32> {
        Ok(Module::from_ptx(&context, &ptx, &options)?
            .function("many_registers")?
            .attributes()?
            .registers)
    };
    assert!(registers(plain().target(capability).prefer_binary())? > 64);
    assert!(registers(plain().max_registers(40).line_info())? <= 40);
    assert!(registers(plain().threads_per_block(1024))? <= 64);
    assert!(registers(plain().optimization_level(0).debug_info())? > 0);

    // The driver's cache keeps no log, so this text must be new to it.
    let fresh =
        ptx.replace("sum_table", &format!("k{}", std::time::UNIX_EPOCH.elapsed()?.as_nanos()));
    let module = Module::from_ptx(&context, &fresh, &plain().verbose())?;
    assert!(module.log().contains("registers") && !module.load_time().is_zero(), "{module:?}");

    let broken = ptx.replacen("ret;", "nonsense;", 1);
    let line = broken.lines().position(|line| line.contains("nonsense")).unwrap() as u32 + 1;
    let error = refused(
        Module::from_ptx(&context, &broken, &plain().line_info()),
        ErrorKind::Build,
        "nonsense",
    );
    let failure = error.build_failure().unwrap();
    assert_eq!(
        (error.status(), failure.diagnostics()[0].line),
        (Some(Status::INVALID_PTX), Some(line))
    );
    assert!(failure.source() == Some(&broken) && failure.options() == ["line_info=1"]);
    Ok(())
}

fn files_load() -> Outcome {
    let (context, folder) = (Context::primary(&Device::get(0)?)?, tempfile::tempdir()?);
    let (path, capability) = (folder.path().join("a é"), context.device().capability()?);
    // SAFETY: the file is absent, or is what NVRTC wrote.
    let load = || unsafe { Module::load_file(&context, &path) };
    refused(load(), ErrorKind::NotFound, "a é");
    for target in [Target::Cubin(capability), Target::Ptx(capability)] {
        std::fs::write(&path, Nvrtc::load()?.compile(&source(), target)?.image())?;
        assert_eq!(load()?.function("add")?.attributes()?.compiled_for, capability);
    }
    Ok(())
}

fn parts_link() -> Outcome {
    let (gpu, [caller, callee]) = (Gpu::new()?, linked_sources());
    let target = Target::Cubin(gpu.context.device().capability()?);
    let (caller, file) =
        (Nvrtc::load()?.compile(&caller, target)?, tempfile::NamedTempFile::new()?);
    std::fs::write(&file, Nvrtc::load()?.compile(&callee, target)?.image())?;
    let start = || -> Result<Linker> {
        let mut linker = Linker::new(&gpu.context, &JitOptions::default())?;
        linker.add("caller", &caller)?;
        Ok(linker)
    };
    let error = refused(start()?.finish(), ErrorKind::Build, "twice");
    assert_eq!(error.build_failure().unwrap().diagnostics()[0].severity, Severity::Error);

    let (mut with_ptx, mut with_file, mut x) = (start()?, start()?, gpu.stream.upload(&[3u32])?);
    with_ptx.add_ptx("callee", &ptx(&callee)?)?;
    // SAFETY: the file is what NVRTC wrote, and the kernel takes one pointer.
    unsafe {
        with_file.add_file(&file, LinkInput::Cubin)?;
        for linker in [with_ptx, with_file] {
            gpu.stream.launch(&linker.finish()?.function("caller")?, one(), (&mut x,))?;
        }
    }
    assert_eq!(gpu.stream.download(&x)?, [12]);
    Ok(())
}

fn the_toolkits_files_load_and_link() -> Outcome {
    let (gpu, folder) = (Gpu::new()?, tempfile::tempdir()?);
    let Capability { major, minor } = gpu.context.device().capability()?;
    let nvcc = |text: &str, options: &str| -> Outcome<_> {
        std::fs::write(folder.path().join("part.cu"), text)?;
        let line = format!("-arch=sm_{major}{minor} {options} part.cu -o out");
        crate::finish(
            std::process::Command::new("nvcc").current_dir(&folder).args(line.split(' ')),
        )?;
        Ok(folder.path().join("out"))
    };
    let mut x = gpu.stream.upload(&[1u32])?;
    // SAFETY: the files are what nvcc wrote, and the kernel takes one pointer.
    unsafe {
        let whole = Module::load_file(&gpu.context, nvcc(&[CALLER, CALLEE].concat(), "-fatbin")?)?;
        gpu.stream.launch(&whole.function("caller")?, one(), (&mut x,))?;
        for (kind, options) in [
            (LinkInput::Fatbin, "-rdc=true -fatbin"),
            (LinkInput::Object, "-dc"),
            (LinkInput::Library, "-rdc=true -lib"),
        ] {
            let mut linker = Linker::new(&gpu.context, &JitOptions::default())?;
            linker
                .add_ptx("caller", &ptx(&linked_sources()[0])?)?
                .add_file(nvcc(CALLEE, options)?, kind)?;
            gpu.stream.launch(&linker.finish()?.function("caller")?, one(), (&mut x,))?;
        }
    }
    assert_eq!(gpu.stream.download(&x)?, [16]);
    Ok(())
}

fn occupancy_is_the_drivers() -> Outcome {
    let gpu = Gpu::new()?;
    let sm = Multiprocessor::of_device(&gpu.context.device())?;
    assert_eq!(sm, Multiprocessor::of(sm.capability)?);
    for name in ["add", "reverse", "many_registers"] {
        let function = gpu.module.function(name)?;
        function.set_max_dynamic_shared_memory(sm.shared_memory_per_block)?;
        let registers = function.attributes()?.registers;
        for threads in (32..=1024).step_by(32).chain([1, 100]) {
            for shared in [0, 1, 7000, 20_000, 49_152, sm.shared_memory_per_block] {
                let ours = sm.occupancy(threads, Usage::new(registers, shared)).blocks;
                assert_eq!(
                    ours,
                    function.max_active_blocks(threads, shared)?,
                    "{name} {threads} {shared}"
                );
            }
        }
    }
    Ok(())
}
