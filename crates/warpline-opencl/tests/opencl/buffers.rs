//! Buffers, their transfers and their mappings.

use std::sync::mpsc::channel;

use warpline_opencl::ErrorKind::{InvalidInput, OutOfBounds, OutOfMemory};
use warpline_opencl::*;

use crate::assert_fails;

cases! {
    transfers_count_elements,
    bad_ranges_change_nothing,
    empty_buffers_never_reach_the_driver,
    a_huge_allocation_is_refused_at_once,
    byte_commands_keep_to_their_offsets,
    boxes_match_a_serial_copy,
    flags_are_kept_and_enforced,
    a_vector_backs_a_buffer,
    sub_buffers_alias_their_parent,
    mappings_and_pinned_memory,
    a_mapping_waits_for_other_queues,
    an_upload_outlives_its_handle,
    migration_keeps_the_contents,
    threads_share_a_queue,
}

fn counting(queue: &Queue, len: u32) -> Result<Buffer<u32>> {
    Buffer::from_slice(queue.context(), &(0..len).collect::<Vec<_>>())
}

fn transfers_count_elements(queue: &Queue) -> Result<()> {
    let (source, mut target) = (counting(queue, 8)?, Buffer::zeros(queue, 8)?);
    queue.write(&mut target, 1, &[70, 71])?;
    assert_eq!(queue.copy(&source, 5..7, &mut target, 3)?.command()?, CommandKind::COPY_BUFFER);
    queue.fill(&mut target, 6..=6, 9)?;
    let copy = queue.duplicate(&target)?;
    queue.copy_within(&mut target, 1..2, 7)?;
    assert_eq!(queue.to_vec(&target)?, [0, 70, 71, 5, 6, 0, 9, 70]);
    let mut tail = [1; 3];
    queue.read(&copy, 5, &mut tail)?;
    assert_eq!(tail, [0, 9, 0]);
    Ok(())
}

fn bad_ranges_change_nothing(queue: &Queue) -> Result<()> {
    let (source, mut target) = (counting(queue, 4)?, counting(queue, 4)?);
    assert_fails(queue.write(&mut target, 3, &[9, 9]), OutOfBounds, "2 elements at offset 3");
    assert_fails(queue.read(&target, usize::MAX, &mut [0; 2]), OutOfBounds, "not within 4");
    assert_fails(queue.fill(&mut target, ..=usize::MAX, 9), OutOfBounds, "not within 4");
    assert_fails(queue.copy(&source, .., &mut target, 1), OutOfBounds, "not within 4");
    let overlap = queue.copy_within(&mut target, 0..3, 1).unwrap_err();
    assert_eq!(overlap.status(), Some(Status::MEM_COPY_OVERLAP));
    assert!(overlap.call() == Some("clEnqueueCopyBuffer") && overlap.context_survives());
    assert_fails(queue.fill(&mut Buffer::zeros(queue, 2)?, .., [1u8; 3]), InvalidInput, "3 bytes");
    assert_eq!(queue.to_vec(&target)?, [0, 1, 2, 3]);
    Ok(())
}

fn empty_buffers_never_reach_the_driver(queue: &Queue) -> Result<()> {
    let mut empty = counting(queue, 0)?;
    queue.fill(&mut empty, .., 1)?.wait()?;
    queue.write(&mut empty, 0, &[])?;
    assert!(queue.map(&mut empty, ..)?.is_empty() && empty.sub_buffer(..)?.is_empty());
    assert!(queue.to_vec(&queue.duplicate(&empty)?)?.is_empty());
    assert_eq!(queue.to_vec(&Buffer::<()>::zeros(queue, 3)?)?.len(), 3);
    assert!(PinnedBuffer::<u64>::zeros(queue, 0)?.is_empty());
    Ok(())
}

fn a_huge_allocation_is_refused_at_once(queue: &Queue) -> Result<()> {
    assert_fails(Buffer::<[u8; 4096]>::zeros(queue, usize::MAX >> 26), OutOfMemory, "largest");
    assert_fails(Buffer::<u64>::zeros(queue, usize::MAX / 8 + 2), OutOfMemory, "largest");
    assert_eq!(queue.to_vec(&counting(queue, 2)?)?, [0, 1]);
    Ok(())
}

fn byte_commands_keep_to_their_offsets(queue: &Queue) -> Result<()> {
    for offset in 0..18 {
        let (a, b) = (Buffer::zeros(queue, 64)?, Buffer::zeros(queue, 64)?);
        let (data, mut got, mut expected) = ([1, 2, 3, 4, 5], [9; 64], [0; 64]);
        unsafe {
            queue.write_bytes(&a, offset, data.as_ptr(), 5, false)?;
            queue.copy_bytes(&a, offset + 1, &b, 17 - offset, 3)?;
            queue.fill_bytes(&b, 24 + 2 * offset, &[7, 8], 4)?;
            queue.fill_bytes(&b, 0, &[6], 0)?;
            queue.read_bytes(&b, 0, got.as_mut_ptr(), 64, true)?;
        }
        expected[17 - offset..][..3].copy_from_slice(&data[1..4]);
        expected[24 + 2 * offset..][..4].copy_from_slice(&[7, 8, 7, 8]);
        assert_eq!(got, expected);
    }
    Ok(())
}

fn boxes_match_a_serial_copy(queue: &Queue) -> Result<()> {
    let (size, from, to) = (
        [3, 2, 2],
        Layout::rows(5).slices(20).at([1, 2, 1]),
        Layout::rows(4).slices(12).at([1, 1, 0]),
    );
    let (values, mut expected): (Vec<u32>, _) = ((0..60).collect(), vec![0; 24]);
    for (x, y, z) in (0..12).map(|i| (i % 3, i / 3 % 2, i / 6)) {
        expected[1 + x + (1 + y) * 4 + z * 12] = values[1 + x + (2 + y) * 5 + (1 + z) * 20];
    }
    let (source, mut host) = (counting(queue, 60)?, vec![0; 24]);
    let (mut written, mut copied) = (Buffer::zeros(queue, 24)?, Buffer::zeros(queue, 24)?);
    queue.read_rect((&source, from), (&mut host, to), size)?;
    queue.write_rect((&mut written, to), (&values, from), size)?;
    queue.copy_rect((&source, from), (&mut copied, to), size)?;
    assert_eq!([&host, &queue.to_vec(&written)?, &queue.to_vec(&copied)?], [&expected; 3]);

    let (gate, mut written) = (UserEvent::new(queue.context())?, Buffer::zeros(queue, 24)?);
    let gated = queue.after([gate.event()]);
    drop(gated.write_rect_async((&mut written, to), (values, from), size)?);
    let read = gated.read_rect_async((&source, from), (vec![0; 24], to), size)?;
    assert!(!read.event().is_complete()?);
    gate.complete()?;
    assert_eq!([&read.wait()?, &queue.to_vec(&written)?], [&expected; 2]);

    let too_far =
        [to.at([2, 1, 0]), Layout::rows(2), Layout::rows(usize::MAX), to.at([0, 0, usize::MAX])];
    for layout in too_far {
        assert_fails(
            queue.read_rect((&source, from), (&mut host, layout), size),
            OutOfBounds,
            "not fit",
        );
    }
    Ok(())
}

fn flags_are_kept_and_enforced(queue: &Queue) -> Result<()> {
    let flags = MemFlags::READ_ONLY | MemFlags::HOST_READ_ONLY;
    let mut buffer = Buffer::from_slice_with(queue.context(), &[1u16, 2, 3], flags)?;
    let memory = buffer.memory();
    assert!(memory.flags()?.contains(flags) && memory.context() == queue.context());
    assert_eq!((memory.kind()?, memory.size()?), (MemoryKind::BUFFER, 6));
    assert_eq!(
        queue.write(&mut buffer, 0, &[0]).unwrap_err().status(),
        Some(Status::INVALID_OPERATION)
    );
    assert_eq!(*queue.map_read(&buffer, 1..)?, [2, 3]);
    assert_eq!(queue.to_vec(&queue.duplicate(&buffer)?)?, [1, 2, 3]);
    Ok(())
}

fn a_vector_backs_a_buffer(queue: &Queue) -> Result<()> {
    let vector = vec![4u32; 100];
    let address = vector.as_ptr().addr();
    let mut buffer = Buffer::from_vec(queue.context(), vector, MemFlags::NONE)?;
    assert_eq!(buffer.memory().host_ptr()?.addr(), address);
    queue.fill(&mut buffer, 1.., 5)?;
    assert_eq!(queue.to_vec(&buffer)?[..2], [4, 5]);
    let (sender, released) = channel();
    buffer.memory().on_release(move || sender.send(()).unwrap())?;
    assert!(released.try_recv().is_err());
    drop(buffer);
    queue.finish()?;
    released.recv().unwrap();
    Ok(())
}

fn sub_buffers_alias_their_parent(queue: &Queue) -> Result<()> {
    let step = queue.device().base_alignment_bits()? / 32;
    let (parent, start) = (counting(queue, 2 * step)?, step as usize);
    let mut part = parent.sub_buffer(start..start + 2)?;
    assert_eq!(part.memory().offset()?, 4 * start);
    assert_eq!(
        parent.sub_buffer(1..2).unwrap_err().status(),
        Some(Status::MISALIGNED_SUB_BUFFER_OFFSET)
    );
    queue.write(&mut part, 1, &[0])?;
    assert_eq!(queue.to_vec(&parent)?[start..start + 3], [step, 0, step + 2]);

    let mut other = parent.sub_buffer(..1)?;
    let mapping = queue.map(&mut part, ..)?;
    assert_fails(queue.to_vec(&parent), InvalidInput, "is mapped");
    assert_fails(queue.map(&mut other, ..), InvalidInput, "already mapped");
    drop((mapping, parent, other));
    assert_eq!(queue.to_vec(&part)?, [step, 0]);
    Ok(())
}

fn mappings_and_pinned_memory(queue: &Queue) -> Result<()> {
    let mut buffer = counting(queue, 6)?;
    let mut mapping = queue.map(&mut buffer, 2..5)?;
    assert_eq!(*mapping, [2, 3, 4]);
    mapping.reverse();
    mapping.unmap()?;
    drop(queue.map_async(&mut buffer, ..)?);
    assert_eq!(buffer.memory().map_count()?, 0);

    let mut pinned = queue.read_async(&buffer, 1, PinnedBuffer::zeros(queue, 4)?)?.wait()?;
    assert_eq!(*pinned, [1, 4, 3, 2]);
    pinned[0] = 8;
    queue.write_async(&mut buffer, 0, pinned)?.wait()?;
    assert_eq!(queue.to_vec(&buffer)?, [8, 4, 3, 2, 2, 5]);

    std::mem::forget(queue.map(&mut buffer, ..)?);
    assert_fails(queue.fill(&mut buffer, .., 0), InvalidInput, "is mapped");
    Ok(())
}

fn a_mapping_waits_for_other_queues(queue: &Queue) -> Result<()> {
    let (other, gate) =
        (Queue::new(queue.context(), queue.device())?, UserEvent::new(queue.context())?);
    let mut buffer = counting(queue, 4)?;
    other.after([gate.event()]).fill(&mut buffer, .., 7)?;
    let pending = queue.map_async(&mut buffer, ..)?;
    std::thread::sleep(std::time::Duration::from_millis(20));
    let early = pending.event().is_complete();
    gate.complete()?;
    assert!(!early?);
    assert_eq!(*pending.wait()?, [7; 4]);
    Ok(())
}

fn an_upload_outlives_its_handle(queue: &Queue) -> Result<()> {
    const LEN: usize = 64 << 20;
    for let_go in [drop, std::mem::forget] as [fn(Pending<Vec<u8>>); 2] {
        let (mut buffer, gate) = (Buffer::zeros(queue, LEN)?, UserEvent::new(queue.context())?);
        let_go(queue.after([gate.event()]).write_async(&mut buffer, 0, vec![1; LEN])?);
        // This would take the place of a vector that was freed too soon.
        let successor = std::hint::black_box(vec![2u8; LEN]);
        gate.complete()?;
        assert!(*queue.map(&mut buffer, ..)? == vec![1; successor.len()]);
    }
    Ok(())
}

fn migration_keeps_the_contents(queue: &Queue) -> Result<()> {
    let buffer = counting(queue, 3)?;
    queue.migrate_to_host(&[buffer.memory()])?.wait()?;
    assert_eq!(queue.migrate(&[buffer.memory()])?.command()?, CommandKind::MIGRATE_MEM_OBJECTS);
    assert_eq!(queue.to_vec(&buffer)?, [0, 1, 2]);
    Ok(())
}

fn threads_share_a_queue(queue: &Queue) -> Result<()> {
    let shared = counting(queue, 64)?;
    let work = |id: u32| {
        let mut own = Buffer::zeros(queue, 2)?;
        for round in 0..64 {
            queue.fill(&mut own, .., id)?;
            queue.copy(&shared, round..=round, &mut own, 1)?;
            assert_eq!(*queue.map(&mut own, ..)?, [id, round as u32]);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..4).map(|id| scope.spawn(move || work(id))).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}
