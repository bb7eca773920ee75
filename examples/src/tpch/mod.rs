//! The columns that TPC-H's queries 1, 3, 6 and 18 read, and the forms of their answers.
//!
//! Money and rates are whole hundredths, and a product has as many more decimals, so all sums are exact.

pub mod by_rayon;

use rayon::prelude::*;
use tpchgen::distribution::Distributions;
use tpchgen::generators::{CustomerGenerator, LineItemGenerator, OrderGenerator};
use tpchgen::text::TextPool;
use warpline::containers::hash_key;
use warpline::prelude::*;

/// Of an order or a customer. All fit up to [`MAX_SCALE`].
pub type Key = u32;

pub const MAX_SCALE: f64 = 700.0;

/// Days since 1970.
pub type Date = i32;

pub const SEPTEMBER_2_1998: Date = 10_471;
pub const MARCH_15_1995: Date = 9204;
pub const YEAR_1994: std::ops::Range<Date> = 8766..9131;

/// The first letter of the market segment BUILDING, which no other has.
pub const BUILDING: u8 = b'B';

/// The sums of the quantity, the price, the discounted price, the charge and the discount, and the
/// count. The first query's averages follow from those.
pub type Sums = (i64, i64, i64, i128, i64, i64);

/// A return flag and a line status, with their sums.
pub type Summary = ((u8, u8), Sums);

/// An order, its revenue, its date and its priority.
pub type Unshipped = (Key, i64, Date, i32);

/// A customer, an order, its date, its price and its quantity. A customer's name is made of the key.
pub type LargeOrder = (Key, Key, Date, i64, i32);

/// Declares a table's columns, on the host and on a device.
macro_rules! table {
    ($host:ident, $device:ident, $generator:ident, |$row:ident| { $($column:ident: $type:ty = $value:expr,)* }) => {
        pub struct $host {
            $(pub $column: Vec<$type>,)*
        }

        pub struct $device {
            $(pub $column: DeviceVec<$type>,)*
        }

        impl $host {
            fn generate(scale: f64, text: &TextPool, shuffles: bool) -> Self {
                struct Row {
                    $($column: $type,)*
                }
                let (parts, distributions) = (64, Distributions::static_default());
                let part = |part| {
                    $generator::new_with_distributions_and_text_pool(scale, part, parts, distributions, text)
                        .into_iter()
                        .map(|$row| Row { $($column: $value,)* })
                };
                let rows = Vec::from_par_iter((1..=parts).into_par_iter().flat_map_iter(part));
                let mut order = Vec::from_iter(0..rows.len());
                if shuffles {
                    order.par_sort_unstable_by_key(|&row| hash_key(row));
                }
                Self { $($column: order.par_iter().map(|&row| rows[row].$column).collect(),)* }
            }

            pub fn upload(&self, queue: &Queue) -> warpline::Result<$device> {
                Ok($device { $($column: queue.upload(&self.$column)?,)* })
            }
        }
    };
}

table!(Lines, DeviceLines, LineItemGenerator, |line| {
    order: Key = line.l_orderkey as Key,
    quantity: i32 = line.l_quantity as i32,
    price: i64 = line.l_extendedprice.0,
    discount: i64 = line.l_discount.0,
    tax: i64 = line.l_tax.0,
    return_flag: u8 = line.l_returnflag.as_bytes()[0],
    status: u8 = line.l_linestatus.as_bytes()[0],
    shipped: Date = line.l_shipdate.to_unix_epoch(),
});

table!(Orders, DeviceOrders, OrderGenerator, |order| {
    key: Key = order.o_orderkey as Key,
    customer: Key = order.o_custkey as Key,
    price: i64 = order.o_totalprice.0,
    date: Date = order.o_orderdate.to_unix_epoch(),
    priority: i32 = order.o_shippriority,
});

table!(Customers, DeviceCustomers, CustomerGenerator, |customer| {
    key: Key = customer.c_custkey as Key,
    segment: u8 = customer.c_mktsegment.as_bytes()[0],
});

/// The tables at a scale factor, with their rows as they are generated or in a random order.
pub fn generate(scale: f64, shuffles: bool) -> (Lines, Orders, Customers) {
    // No query reads a comment, and the text that those are cut from changes no other column.
    let text = &TextPool::new(1 << 16, Distributions::static_default());
    (
        Lines::generate(scale, text, shuffles),
        Orders::generate(scale, text, shuffles),
        Customers::generate(scale, text, shuffles),
    )
}
