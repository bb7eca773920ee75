//! Slices of bytes, of every length and at every offset, whose neighbours must stay as they are.

use warpline::prelude::*;

use crate::data::*;
use crate::harness::{Outcome, is_small};
use crate::iterators::running;

crate::cases![moves, rewrites, runs, comparisons, patterns];

/// What surrounds each slice. It is also among the data, so that reading it changes results.
const GUARD: u8 = 1;

/// Bytes on a device, with guards on both sides.
struct Placed {
    whole: DeviceVec<u8>,
    range: std::ops::Range<usize>,
}

impl Placed {
    fn guarded(bytes: &[u8], offset: usize) -> Vec<u8> {
        [&vec![GUARD; offset], bytes, &[GUARD; 40]].concat()
    }

    fn new(queue: &Queue, bytes: &[u8], offset: usize) -> Self {
        let whole = queue.upload(&Self::guarded(bytes, offset)).unwrap();
        Self { whole, range: offset..offset + bytes.len() }
    }

    fn view(&self) -> warpline::SliceRef<'_, u8> {
        self.whole.slice(self.range.clone()).unwrap()
    }

    fn view_mut(&mut self) -> warpline::SliceMut<'_, u8> {
        self.whole.slice_mut(self.range.clone()).unwrap()
    }

    #[track_caller]
    fn assert_holds(&self, bytes: &[u8]) {
        assert_holds(&self.whole, &Self::guarded(bytes, self.range.start));
    }
}

/// A length, and the offsets of two operands.
fn shapes(queue: &Queue) -> Vec<(usize, [usize; 2])> {
    let len = if is_small() { 301 } else { 20_011 };
    let unaligned = (0..=17).map(|offset| (len + offset, [offset, (offset + 5) % 18]));
    lengths(queue).into_iter().map(|len| (len, [0, 0])).chain(unaligned).collect()
}

fn moves(queue: &Queue) -> Outcome {
    for (len, [first, second]) in shapes(queue) {
        let (mut x, y) = (random(1, len, |bits| bits as u8), random(2, len, |bits| bits as u8));
        let (mut a, mut b) = (Placed::new(queue, &x, first), Placed::new(queue, &y, second));
        a.view_mut().reverse()?;
        x.reverse();
        a.assert_holds(&x);
        for count in [0, len / 3, len] {
            a.view_mut().rotate_left(count)?;
            x.rotate_left(count);
        }
        a.view_mut().rotate_right(len / 7)?;
        x.rotate_right(len / 7);
        a.view_mut().swap_with_slice(&mut b.view_mut())?;
        a.assert_holds(&y);
        b.assert_holds(&x);

        b.view_mut().shuffle(7)?;
        let mut aligned = queue.upload(&x)?;
        aligned.shuffle(7)?;
        b.assert_holds(&aligned.to_vec()?);
    }
    Ok(())
}

fn rewrites(queue: &Queue) -> Outcome {
    for (len, [first, second]) in shapes(queue) {
        let (x, y) = (random(3, len, |bits| bits as u8), random(4, len, |bits| bits as u8));
        let (mut a, b) = (Placed::new(queue, &x, first), Placed::new(queue, &y, second));
        a.view_mut().zip_in_place(b.view().iter(), func!(|x: u8, y: u8| x ^ y))?;
        a.view_mut().inclusive_scan_in_place(func!(|a: u8, b: u8| a + b))?;
        let mixed: Vec<u8> = x.iter().zip(&y).map(|(x, y)| x ^ y).collect();
        let sums = running(&mixed, u8::wrapping_add);
        a.assert_holds(&sums);

        let (low, high): (Vec<u8>, Vec<u8>) = sums.iter().partition(|&&x| x < 99);
        assert_eq!(a.view_mut().partition_in_place(func!(|x: u8| x < 99))?, low.len());
        let mut x = [low, high].concat();
        a.assert_holds(&x);

        if len > 255 {
            let gathered: Vec<u8> = y.iter().map(|&i| x[usize::from(i)]).collect();
            let values = a.view().gather(b.view().iter())?;
            assert_holds(&values, &gathered);
            a.view_mut().scatter(b.view().iter().zip(values.iter().rev()))?;
            y.iter().zip(gathered.iter().rev()).for_each(|(&i, &value)| x[usize::from(i)] = value);
            a.assert_holds(&x);
        }
    }
    Ok(())
}

fn runs(queue: &Queue) -> Outcome {
    let add = func!(|a: u8, b: u8| a + b);
    for (len, [first, second]) in shapes(queue) {
        let mut x = random(len as u64, len, |bits| bits as u8 % 2);
        let (keys, values) = (Placed::new(queue, &x, first), Placed::new(queue, &x, second));
        let sums = |run: &[u8]| running(run, u8::wrapping_add);
        let scanned: Vec<u8> = x.chunk_by(u8::eq).flat_map(sums).collect();
        let totals: Vec<u8> = x.chunk_by(u8::eq).filter_map(|run| sums(run).pop()).collect();
        x.dedup();
        assert_holds(&keys.view().iter().dedup().collect()?, &x);
        assert_holds(&keys.view().inclusive_scan_by_key(values.view().iter(), add)?, &scanned);
        let reduced = keys.view().reduce_by_key(values.view().iter(), add)?;
        assert_holds(&reduced.0, &x);
        assert_holds(&reduced.1, &totals);
    }
    Ok(())
}

fn comparisons(queue: &Queue) -> Outcome {
    for (len, [first, second]) in shapes(queue) {
        let x = random(5, len, |bits| bits as u8);
        let a = Placed::new(queue, &x, first);
        let changed = |at: usize| {
            let mut y = x.clone();
            y.iter_mut().skip(at).step_by(1000).for_each(|y| *y ^= 0x80);
            y
        };
        let (longer, shorter) = ([&x[..], &[GUARD]].concat(), x[..len / 2].to_vec());
        for y in [x.clone(), longer, shorter, changed(0), changed(len.saturating_sub(1))] {
            let b = Placed::new(queue, &y, second);
            let (left, right) = (a.view().iter(), b.view().iter());
            assert_eq!(left.eq(right)?, x == y);
            assert_eq!(left.cmp(right)?, x.cmp(&y));
            assert_eq!(left.mismatch(right)?, (0..=len).find(|&i| x.get(i) != y.get(i)));
        }
        let repeat = a.view().iter().adjacent_pairs().position(func!(|(a, b): (u8, u8)| a == b))?;
        assert_eq!(repeat, x.windows(2).position(|pair| pair[0] == pair[1]));
        assert_eq!(a.view().iter().minmax()?, x.iter().copied().min().zip(x.iter().copied().max()));
    }
    Ok(())
}

fn patterns(queue: &Queue) -> Outcome {
    for (len, [first, second]) in shapes(queue) {
        let x = random(6, len, |bits| bits as u8 % 2);
        let text = Placed::new(queue, &x, first);
        let (start, end) = (&x[..len.min(40)], &x[len.saturating_sub(40)..]);
        let overhang = [end, &[GUARD]].concat();
        for y in
            [&[], &[GUARD][..], &[0; 9], &[0, 0, 1, 0, 1, 1, 1], &[2, 1], start, end, &overhang, &x]
        {
            let pattern = Placed::new(queue, y, second);
            let occurs = |&at: &usize| x[at..].starts_with(y);
            assert_eq!(text.view().find_slice(&pattern.view())?, (0..=len).find(occurs));
            assert_eq!(text.view().rfind_slice(&pattern.view())?, (0..=len).rfind(occurs));
        }
    }
    Ok(())
}
