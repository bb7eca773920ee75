//! Numbers the distinct keys, and looks each row's number up in a hash table of them.

use super::distinct;
use crate::algorithms::hash_table::HashTable;
use crate::iter::Producer;
use crate::primitives::Aim;
use crate::{DeviceIterator, DeviceVec, Error, ErrorKind, Ordered, Result, func};

pub(in crate::algorithms) fn ids<K: Ordered>(
    rows: impl Producer<Yield = K>,
) -> Result<(DeviceVec<u32>, DeviceVec<K>)> {
    rows.home().rehearsed(|| numbered(&rows))
}

fn numbered<K: Ordered>(rows: &impl Producer<Yield = K>) -> Result<(DeviceVec<u32>, DeviceVec<K>)> {
    let aim = Aim::any();
    let keys = distinct(rows, aim)?;
    if u32::try_from(keys.len()).is_err() {
        let message = format!("`group_ids` numbers under 2^32 keys, but there are {}", keys.len());
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let entries = keys.iter().enumerate().map(func!(|(id, key): (usize, K)| (key, id as u32)));
    let table = HashTable::of_distinct(entries, aim.seed)?;
    let find = table.finder();
    let ids = rows.map(func!(|key: K| find(key).2.1)).collect()?;
    Ok((ids, keys))
}
