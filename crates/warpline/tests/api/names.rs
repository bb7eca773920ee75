//! The names that programs are written against, with nothing imported but the prelude.

use warpline::prelude::*;

fn host() -> warpline::Result<Queue> {
    Queue::new(&Device::find("host")?)
}

#[test]
fn devices_and_queues() -> warpline::Result<()> {
    let (all, best): (Vec<Device>, Device) = (Device::all(), Device::best()?);
    assert!(all.contains(&best) && !best.name().is_empty());
    assert_eq!(Queue::global()?.device(), &best);
    Queue::global()?.clone().wait()
}

#[test]
fn sources_adaptors_and_consumers() -> warpline::Result<()> {
    let queue = host()?;
    let (v, a): (DeviceVec<u32>, _) = (queue.upload(&[3, 1, 4, 1])?, 10u32);
    let add = func!(|a: u32, b: u32| a + b);

    assert_eq!(v.iter().filter(func!(|x: u32| x > 1)).map(func!(|x: u32| a * x)).sum()?, 70);
    let sums = v.iter().zip(queue.repeat(1u32, 4)).map(func!(|(x, y): (u32, u32)| x + y));
    let mut dest = queue.zeros::<u32>(v.len())?;
    sums.rev().collect_into(&mut dest)?;
    assert_eq!(dest.to_vec()?, [2, 5, 2, 4]);
    assert_eq!(v.iter().enumerate().max()?, Some((3, 1)));
    assert_eq!((v.iter().count()?, v.iter().reduce(add)?), (4, Some(9)));
    assert_eq!((v.iter().min()?, v.iter().max()?), (Some(1), Some(4)));
    assert_eq!((v.iter().argmin()?, v.iter().argmax()?), (Some(1), Some(2)));
    assert_eq!(v.iter().position(func!(|x: u32| x == 4))?, Some(2));
    assert_eq!(v.iter().inclusive_scan(add)?.to_vec()?, [3, 4, 8, 9]);
    assert_eq!(v.iter().exclusive_scan(1, add)?.to_vec()?, [1, 4, 5, 9]);
    assert_eq!(v.iter().each_gt(2).collect()?.to_vec()?, [true, false, true, false]);

    let (table, part) = (&v, v.slice(2..4)?);
    let looked_up = queue.range(0..2).map(func!(|i: usize| table[i] + part[i]));
    assert_eq!(looked_up.collect()?.to_vec()?, [7, 2]);
    Ok(())
}

#[test]
fn a_slice_does_what_a_vector_does() -> warpline::Result<()> {
    let queue = host()?;
    let (mut v, mut values) = (queue.upload(&[9, 3, 1, 2, 9])?, queue.upload(b".abc.")?);
    let mut keys = v.slice_mut(1..4)?;
    assert_eq!(keys.argsort()?.to_vec()?, [1, 2, 0]);
    keys.sort_pairs(&mut values.slice_mut(1..4)?)?;
    assert_eq!(values.to_vec()?, b".bca.");
    keys.sort_descending()?;
    assert_eq!(keys.to_vec()?, [3, 2, 1]);
    keys.sort()?;
    assert_eq!(keys.to_vec()?, [1, 2, 3]);
    keys.sort_by(func!(|a: i32, b: i32| b.cmp(&a)))?;
    keys.sort_by_key(func!(|x: i32| x % 2))?;
    keys.reverse()?;
    assert_eq!(keys.to_vec()?, [1, 3, 2]);
    keys.slice_mut(0..2)?.fill(7)?;
    assert_eq!(v.slice(..1)?.merge(&v.slice(1..3)?)?.to_vec()?, [7, 7, 9]);

    v.dedup()?;
    v.retain(func!(|x: i32| x < 9))?;
    assert_eq!(v.to_vec()?, [7, 2]);
    Ok(())
}

#[test]
fn errors() {
    use warpline::ErrorKind::*;

    let error: warpline::Error = Device::find("no such device").unwrap_err();
    assert_eq!((error.kind(), error.build_log()), (NoDevice, None::<&str>));
    let memory = [OutOfMemory, LengthMismatch, OutOfBounds];
    let others = [Build, Unsupported, DivisionByZero, WrongDevice, Driver];
    assert!(!memory.contains(&error.kind()) && !others.contains(&error.kind()));
}
