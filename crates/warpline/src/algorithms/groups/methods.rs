//! The methods of [`DeviceIterator`](crate::DeviceIterator) that match keys by hashing.

macro_rules! by_key {
    () => {
        /// Each distinct key, and the combination of its values under `op`, which must be associative
        /// and commute. Keys need not be sorted. A float's two zeros are one key, and so are all its
        /// NaNs. The groups come in no fixed order. No items give two empty vectors.
        ///
        /// Values are combined in an order that varies, so a float's last bits can differ from run to
        /// run, though a long sum does not drift. For bits that repeat, use [`sort_pairs`](DeviceSlice::sort_pairs) and then
        /// [`reduce_by_key`](DeviceSlice::reduce_by_key).
        ///
        /// Up to a few thousand groups take one pass, and 3% of the items' size. More take room for the
        /// items once or twice, or else work in pieces. Items of over 128 bytes are sorted. Waits.
        ///
        /// On a GPU it is fastest if `op` has no branch, and gives each integer of the values its own sum, `min` or `max`.
        /// The last two count only up to 32 bits.
        ///
        /// ```
        /// # use warpline::prelude::*;
        /// let bids = Queue::global()?.upload(&[(7u32, 20), (3, 15), (7, 25)])?;
        /// let (mut lots, mut best) = bids.iter().group_reduce(func!(|a: i32, b: i32| a.max(b)))?;
        /// lots.sort_pairs(&mut best)?;
        /// assert_eq!((lots.to_vec()?, best.to_vec()?), (vec![3, 7], vec![15, 25]));
        /// # Ok::<(), warpline::Error>(())
        /// ```
        fn group_reduce<K, V, F>(self, op: F) -> Result<(DeviceVec<K>, DeviceVec<V>)>
        where
            Self: DeviceIterator<Item = (K, V)>,
            K: Ordered,
            V: Element,
            F: Func<(V, V), Output = V>,
        {
            groups::reduce(self, op)
        }

        /// As [`group_reduce`](Self::group_reduce), with the additions of [`sum`](Self::sum). Tuples and
        /// arrays are added lane by lane, so one call gives several sums and a count.
        ///
        /// ```
        /// # use warpline::prelude::*;
        /// let sales = Queue::global()?.upload(&[(b'a', 2.5f32), (b'a', 4.0)])?;
        /// let rows = sales.iter().map(func!(|(shop, price): (u8, f32)| (shop, (price, 1u32))));
        /// assert_eq!(rows.group_sum()?.1.to_vec()?, [(6.5, 2)]);
        /// # Ok::<(), warpline::Error>(())
        /// ```
        fn group_sum<K: Ordered, V: Summable>(self) -> Result<(DeviceVec<K>, DeviceVec<V>)>
        where
            Self: DeviceIterator<Item = (K, V)>,
        {
            reduce::group_sum(self)
        }

        /// One of each item, in no fixed order. Items compare and cost as the keys of
        /// [`group_reduce`](Self::group_reduce) do.
        ///
        /// ```
        /// # use warpline::prelude::*;
        /// assert_eq!(Queue::global()?.upload(b"mississippi")?.iter().distinct()?.len(), 4);
        /// # Ok::<(), warpline::Error>(())
        /// ```
        fn distinct(self) -> Result<DeviceVec<Self::Item>>
        where
            Self::Item: Ordered,
        {
            groups::distinct(self, primitives::Aim::any())
        }

        /// Each item's index in the [`distinct`](Self::distinct) items, and those, which come in no fixed order.
        ///
        /// The indices are small keys that stand for the items. So a key of many columns can be built a column at a
        /// time, and each aggregate can be a call of its own. 2^32 distinct items or more are `Unsupported`. It reads
        /// the chain twice, needs the memory of `distinct` and a hash table of its result, and waits.
        ///
        /// ```
        /// # use warpline::prelude::*;
        /// let (ids, letters) = Queue::global()?.upload(b"noon")?.iter().group_ids()?;
        /// assert_eq!((letters.len(), letters.gather(ids.iter())?.to_vec()?), (2, b"noon".to_vec()));
        /// # Ok::<(), warpline::Error>(())
        /// ```
        fn group_ids(self) -> Result<(DeviceVec<u32>, DeviceVec<Self::Item>)>
        where
            Self::Item: Ordered,
        {
            groups::ids(self)
        }

        /// The two values of each pair of items, one from either side, whose keys are equal as in
        /// [`group_reduce`](Self::group_reduce). Keys may repeat on both sides. The rows come in no fixed order.
        ///
        /// The shorter side becomes a hash table, and has under 2^32 items if its keys repeat. Needs
        /// about three times its size, and room for the other side's rows. A result that does not fit
        /// is `OutOfMemory` before any of it is written. Waits.
        ///
        /// ```
        /// # use warpline::prelude::*;
        /// let queue = Queue::global()?;
        /// let (people, pets) = (queue.upload(&[(1, b'A'), (2, b'B')])?, queue.upload(&[(1, 7), (1, 8)])?);
        /// let mut rows = people.iter().join(pets.iter())?;
        /// rows.sort()?;
        /// assert_eq!(rows.to_vec()?, [(b'A', 7), (b'A', 8)]);
        /// # Ok::<(), warpline::Error>(())
        /// ```
        fn join<K, A, B, I>(self, right: I) -> Result<DeviceVec<(A, B)>>
        where
            Self: DeviceIterator<Item = (K, A)>,
            I: DeviceIterator<Item = (K, B)>,
            K: Ordered,
            A: Element,
            B: Element,
        {
            groups::join(self, right)
        }

        /// As [`join`](Self::join), with one more row for each item of this side that has no match. The
        /// right side is always the table.
        ///
        /// ```
        /// # use warpline::{Nullable, prelude::*};
        /// let queue = Queue::global()?;
        /// let (people, pets) = (queue.upload(&[(2, b'B')])?, queue.upload(&[(1, 7)])?);
        /// assert_eq!(people.iter().left_join(pets.iter())?.to_vec()?, [(b'B', Nullable::NULL)]);
        /// # Ok::<(), warpline::Error>(())
        /// ```
        fn left_join<K, A, B, I>(self, right: I) -> Result<DeviceVec<(A, crate::Nullable<B>)>>
        where
            Self: DeviceIterator<Item = (K, A)>,
            I: DeviceIterator<Item = (K, B)>,
            K: Ordered,
            A: Element,
            B: Element,
        {
            groups::left_join(self, right)
        }
    };
}
pub(in crate::algorithms) use by_key;
