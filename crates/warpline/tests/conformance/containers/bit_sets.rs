//! `BitSet`, against a `Vec<bool>`.

use warpline::ErrorKind;
use warpline::containers::BitSet;
use warpline::prelude::*;

use crate::data::*;
use crate::harness::Outcome;

crate::cases![bulk_updates, whole_set_updates, bad_indices_change_nothing];

#[track_caller]
fn assert_bits(set: &BitSet, model: &[bool]) {
    let pack = |bits: &[bool]| bits.iter().rfold(0, |word, &bit| word << 1 | u32::from(bit));
    assert_holds(set.words(), &model.chunks(32).map(pack).collect::<Vec<_>>());
    assert_holds(&set.iter().collect().unwrap(), model);
    assert_eq!(set.count_ones().unwrap(), model.iter().filter(|&&bit| bit).count());
    assert_eq!((set.len(), set.is_empty()), (model.len(), model.is_empty()));
}

fn bulk_updates(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let (mut set, mut model) = (BitSet::new(queue, len)?, vec![false; len]);
        let indices = [1, 2, 3].map(|seed| random(seed, len, |bits| bits as usize % len));
        set.insert(queue.upload(&indices[0])?.iter())?;
        indices[0].iter().for_each(|&i| model[i] = true);
        set.toggle(queue.upload(&indices[1])?.iter())?;
        indices[1].iter().for_each(|&i| model[i] ^= true);
        set.remove(queue.upload(&indices[2])?.iter())?;
        indices[2].iter().for_each(|&i| model[i] = false);
        assert_bits(&set, &model);

        let asked = [random(4, len, |bits| bits as usize % (len + 40)), vec![usize::MAX]].concat();
        let expected: Vec<_> = asked.iter().map(|&i| model.get(i) == Some(&true)).collect();
        assert_holds(&set.contains(queue.upload(&asked)?.iter()).collect()?, &expected);
    }
    Ok(())
}

fn whole_set_updates(queue: &Queue) -> Outcome {
    for len in lengths(queue) {
        let padded = random(5, len + 1, |bits| bits & 1 == 1);
        let mut set = BitSet::from_bits(queue.upload(&padded)?.slice(1..)?.iter())?;
        let (copy, mut model) = (set.try_clone()?, padded[1..].to_vec());
        for (new_len, value) in [(len + 37, true), (len / 2, true), (len + 1, false)] {
            set.resize(new_len, value)?;
            model.resize(new_len, value);
            assert_bits(&set, &model);
        }
        set.invert()?;
        model.iter_mut().for_each(|bit| *bit ^= true);
        for (index, value) in [(0, true), (len / 2, false), (len, false), (len, true)] {
            assert_eq!(set.get(index)?, model[index]);
            set.set(index, value)?;
            model[index] = value;
        }
        assert_bits(&set, &model);
        for value in [true, false] {
            set.fill(value)?;
            assert_bits(&set, &vec![value; len + 1]);
        }
        assert_bits(&copy, &padded[1..]);
    }
    Ok(())
}

fn bad_indices_change_nothing(queue: &Queue) -> Outcome {
    // Bit 40 is in the last word, but not in the set.
    let (mut set, indices) = (BitSet::new(queue, 40)?, queue.upload(&[1, 40, 2])?);
    assert_fails(set.insert(indices.iter()), ErrorKind::OutOfBounds);
    assert_fails(set.toggle(indices.iter()), ErrorKind::OutOfBounds);
    assert_fails(set.set(40, true), ErrorKind::OutOfBounds);
    assert_fails(set.get(40), ErrorKind::OutOfBounds);
    assert_fails(set.resize(usize::MAX, true), ErrorKind::OutOfMemory);
    assert_bits(&set, &[false; 40]);
    Ok(())
}
