use std::env;

use warpline_cuda::*;

use super::{Gpu, counting, one};
use crate::{Outcome, refused};

cases! {
    Gpu: copies_and_fills_keep_to_their_slices, running_out_is_not_final,
        pinned_memory_waits_for_its_copies, vectors_are_pinned_in_place, rectangles_match_a_loop,
        pitched_rows_are_aligned, managed_memory_moves, pointers_are_described, textures_sample,
        processes_share_a_buffer_and_an_event, a_drop_waits_for_the_device;
}

fn copies_and_fills_keep_to_their_slices() -> Outcome {
    let stream = Gpu::new()?.stream;
    let mut buffer = stream.upload(&counting(8))?;
    let (mut low, high) = buffer.slice_mut(..)?.split_at(4)?;
    stream.copy(low.slice_mut(1..3)?, Slice::from(&high).slice(2..)?)?;
    for (at, value) in [(4, 0x0101_0101), (5, 0x0102_0102), (6, 0x0102_0304)] {
        stream.fill(buffer.slice_mut(at..=at)?, value)?;
    }
    assert_eq!(stream.download(&buffer)?, [0, 6, 7, 3, 0x0101_0101, 0x0102_0102, 0x0102_0304, 7]);
    stream.fill(buffer.slice_mut(..2)?.cast::<u64>()?, 0x1_0000_0001)?;
    assert_eq!(stream.download(buffer.slice(..3)?)?, [1, 1, 7]);
    assert_eq!(stream.download(&stream.upload::<u32>(&[])?)?, []);
    Ok(())
}

fn running_out_is_not_final() -> Outcome {
    let stream = Gpu::new()?.stream;
    refused(stream.zeros::<u8>(1 << 50), ErrorKind::OutOfMemory, "1125899906842624 bytes");
    assert_eq!(stream.download(&stream.zeros::<u8>(2)?)?, [0, 0]);
    Ok(())
}

fn pinned_memory_waits_for_its_copies() -> Outcome {
    let (gpu, values) = (Gpu::new()?, counting(1 << 20));
    let mut device = gpu.stream.zeros(values.len())?;
    let mut host = PinnedBuffer::from_slice(&gpu.context, &values)?;
    gpu.dawdle()?;
    gpu.stream.write_async(&mut device, &host)?;
    assert!(!gpu.stream.is_complete()?);
    host.as_mut_slice()?.fill(0);
    gpu.dawdle()?;
    gpu.stream.read_async(&mut host, &device)?;
    assert!(host.as_slice()? == values);

    let mut combined = PinnedBuffer::write_combined(&gpu.context, values.len())?;
    combined.as_mut_slice()?.fill(9);
    gpu.dawdle()?;
    gpu.stream.write_async(&mut device, &combined)?;
    drop(combined);
    assert!(gpu.stream.download(&device)?.iter().all(|&x| x == 9));

    gpu.run("count", one(), (&mut host,))?;
    gpu.stream.synchronize()?;
    assert_eq!(host.as_slice()?[0], 1);
    Ok(())
}

fn vectors_are_pinned_in_place() -> Outcome {
    let (gpu, values) = (Gpu::new()?, counting(1000));
    let (start, device) = (values.as_ptr(), gpu.stream.upload(&[3; 1000])?);
    let mut host = PinnedBuffer::register(&gpu.context, values)?;
    assert_eq!(gpu.context.pointer_info(start as u64)?.unwrap().kind, MemoryKind::Pinned);
    gpu.dawdle()?;
    gpu.stream.read_async(&mut host, &device)?;
    let values = host.into_vec()?;
    assert!(values.as_ptr() == start && values == [3; 1000]);
    assert_eq!(gpu.context.pointer_info(start as u64)?, None);
    Ok(())
}

fn rectangles_match_a_loop() -> Outcome {
    let (stream, source) = (Gpu::new()?.stream, (0..7 * 5 * 3).collect::<Vec<u8>>());
    let (to, from) = (Window::new(5).at(1, 2).layer(0, 4), Window::new(7).at(3, 1).layer(1, 5));
    let (rect, mut expected) = (Rect::new(3, 2, to, from).depth(2), vec![0u8; 40]);
    for (x, y, z) in (0..12).map(|i| (i % 3, i / 3 % 2, i / 6)) {
        expected[(z * 4 + y + 2) * 5 + x + 1] = source[((z + 1) * 5 + y + 1) * 7 + x + 3];
    }
    let (on_device, pinned) =
        (stream.upload(&source)?, PinnedBuffer::from_slice(stream.context(), &source)?);
    let mut results = [stream.zeros(40)?, stream.zeros(40)?, stream.zeros(40)?];
    stream.write_rect(&mut results[0], &source, rect)?;
    stream.write_rect_async(&mut results[1], &pinned, rect)?;
    stream.copy_rect(&mut results[2], &on_device, rect)?;
    for result in &results {
        assert_eq!(stream.download(result)?, expected);
    }
    let (mut plain, mut pinned) = (vec![0; 40], PinnedBuffer::zeros(stream.context(), 40)?);
    stream.read_rect(&mut plain, &on_device, rect)?;
    stream.read_rect_async(&mut pinned, &on_device, rect)?;
    assert_eq!((&plain, &pinned.into_vec()?), (&expected, &expected));
    Ok(())
}

fn pitched_rows_are_aligned() -> Outcome {
    let stream = Gpu::new()?.stream;
    let (mut image, pitch) = stream.zeros_pitched::<[u16; 3]>(2, 2)?;
    assert_eq!((pitch * 6 % 256, image.len()), (0, 2 * pitch));
    let pixels = [[1; 3], [2; 3], [3; 3], [4; 3]];
    stream.write_rect(&mut image, &pixels, Rect::new(2, 2, Window::new(pitch), Window::new(2)))?;
    assert_eq!(stream.download(image.slice(pitch - 1..pitch + 2)?)?, [[0; 3], [3; 3], [4; 3]]);
    Ok(())
}

fn managed_memory_moves() -> Outcome {
    let gpu = Gpu::new()?;
    let (mut managed, device) =
        (ManagedBuffer::zeros(&gpu.stream, 1024)?, Location::Device(gpu.context.device()));
    assert_eq!(managed.as_slice()?, [0; 1024]);
    managed.as_mut_slice()?.copy_from_slice(&counting(1024));
    for on in [true, false] {
        managed.advise(.., Advice::ReadMostly(on))?;
        managed.advise(.., Advice::PreferredLocation(on.then_some(device)))?;
        managed.advise(512.., Advice::AccessedBy(Location::Host, on))?;
    }
    for attachment in [Attachment::Host, Attachment::Global, Attachment::Stream] {
        // SAFETY: only this stream uses the buffer, and only after the last of these.
        unsafe { managed.attach(&gpu.stream, attachment) }?;
    }
    managed.prefetch(&gpu.stream, .., device)?;
    gpu.dawdle()?;
    gpu.run("add", LaunchConfig::new(1, 1024), (&mut managed, 5u32, 1024usize))?;
    managed.prefetch(&gpu.stream, .., Location::Host)?;
    assert!(managed.as_slice()?.iter().copied().eq(5..1029));
    assert_eq!(gpu.stream.download(&managed)?[1], 6);
    assert_eq!(
        gpu.context.pointer_info(managed.as_ptr() as u64)?.unwrap().kind,
        MemoryKind::Managed
    );
    Ok(())
}

fn pointers_are_described() -> Outcome {
    let Gpu { context, stream, .. } = Gpu::new()?;
    let (buffer, other) = (stream.zeros::<u8>(4096)?, stream.zeros::<u8>(1)?);
    let (start, info) = (buffer.address(), context.pointer_info(buffer.address() + 9)?.unwrap());
    assert_eq!((info.kind, info.allocation), (MemoryKind::Device, start..start + 4096));
    assert_eq!((info.device_address, info.host_address), (Some(start + 9), None));
    assert_eq!((info.context, info.synchronous), (context.as_raw() as u64, false));
    assert_ne!(info.id, context.pointer_info(other.address())?.unwrap().id);
    buffer.set_synchronous(true)?;
    assert!(context.pointer_info(start)?.unwrap().synchronous);
    Ok(())
}

fn textures_sample() -> Outcome {
    let (gpu, plain) = (Gpu::new()?, Sampling::default());
    let mut out = gpu.stream.zeros::<f32>(1)?;
    let repeating = |mode| plain.normalized_coordinates().address(mode);
    for (sampling, x, y, expected) in [
        (plain, 9.0f32, 0.5f32, 2.0),
        (plain.linear(), 1.0, 1.0, 2.5),
        (plain.address(AddressMode::Border), 9.0, 0.5, 0.0),
        (repeating(AddressMode::Wrap), 1.25, 0.75, 3.0),
        (repeating(AddressMode::Mirror), 1.25, 0.75, 4.0),
    ] {
        let texture = Texture::new(&gpu.stream, &[1.0f32, 2.0, 3.0, 4.0], (2, 2), sampling)?;
        gpu.run("sample2", one(), (&mut out, &texture, x, y))?;
        assert_eq!(gpu.stream.download(&out)?, [expected], "{sampling:?}");
    }
    let line = Texture::new(&gpu.stream, &[0u8, 255], 2, plain.normalized_values())?;
    gpu.run("sample1", one(), (&mut out, &line, 1.5f32))?;
    assert_eq!(gpu.stream.download(&out)?, [1.0]);
    let cube: Vec<_> = (0..8u8).map(|i| [i, 1, 2, 3]).collect();
    gpu.run("sample3", one(), (&mut out, &Texture::new(&gpu.stream, &cube, (2, 2, 2), plain)?))?;
    assert_eq!(gpu.stream.download(out.slice(..)?.cast::<u8>()?)?, [5, 1, 2, 3]);
    refused(
        Texture::new(&gpu.stream, &[0u8], 1, plain.linear()),
        ErrorKind::InvalidInput,
        "floats",
    );
    refused(Texture::new(&gpu.stream, &[0u8], 2, plain), ErrorKind::LengthMismatch, "2 elements");
    Ok(())
}

fn processes_share_a_buffer_and_an_event() -> Outcome {
    const HANDLES: &str = "WARPLINE_TEST_HANDLES";
    let gpu = Gpu::new()?;
    if let Some(path) = env::var_os(HANDLES) {
        let bytes = std::fs::read(path)?;
        let (buffer, event) = bytes.split_at(size_of::<IpcBuffer>());
        // SAFETY: the parent exported both, and waits for this process.
        let (mut buffer, event) = unsafe {
            (
                Buffer::<u32>::open(&gpu.context, bytemuck::from_bytes(buffer))?,
                Event::open(&gpu.context, bytemuck::from_bytes(event))?,
            )
        };
        gpu.stream.wait_for(&event)?;
        assert_eq!(gpu.stream.download(&buffer)?, [1, 2, 3]);
        return Ok(gpu.stream.fill(&mut buffer, 8)?);
    }
    let (buffer, file) = (gpu.stream.upload(&[1u32, 2, 3])?, tempfile::NamedTempFile::new()?);
    let event = Event::with_options(&gpu.context, EventOptions::default().interprocess())?;
    event.record(&gpu.stream)?;
    std::fs::write(
        &file,
        [bytemuck::bytes_of(&buffer.export()?), bytemuck::bytes_of(&event.export()?)].concat(),
    )?;
    crate::finish(crate::child(&env::var(crate::CHILD)?)?.env(HANDLES, file.path()))?;
    assert_eq!(gpu.stream.download(&buffer)?, [8; 3]);
    Ok(())
}

fn a_drop_waits_for_the_device() -> Outcome {
    let gpu = Gpu::new()?;
    let (mut buffer, _neighbour) = (gpu.stream.zeros::<u32>(1)?, gpu.stream.zeros::<u32>(1)?);
    gpu.module.function("count")?;
    gpu.dawdle()?;
    gpu.run("count", one(), (&mut buffer,))?;
    assert!(!gpu.stream.is_complete()?);
    drop(buffer);
    assert!(gpu.stream.is_complete()?);
    Ok(())
}
