//! Every value that changes speed and not results.
//!
//! The first column was tuned on an NVIDIA H100 80GB HBM3, and serves all NVIDIA cards. The second
//! was tuned on that card with `WARPLINE_OPENCL_PORTABLE`, for the cases of `bench/compare portable`.
//! The third has safe values that were not tuned. Launchers shrink a shape that does not fit a device.

use crate::runtime::{Profile, Tuning};
use crate::{Error, ErrorKind};

/// One tuning value, for each kind of device.
pub(super) struct Knob(&'static str, [usize; 3]);

impl Knob {
    pub(super) fn get(&self, profile: &Profile) -> usize {
        let Self(name, [nvidia, gpu, cpu]) = self;
        match (profile.overrides.iter().find(|(other, _)| other == name), profile.traits.tuning) {
            (Some((_, value)), _) => *value,
            (None, Tuning::Nvidia) => *nvidia,
            (None, Tuning::Gpu) => *gpu,
            (None, Tuning::Cpu) => *cpu,
        }
    }

    /// How many groups of `lanes` share a multiprocessor that should hold this many lanes.
    pub(super) fn groups(&self, profile: &Profile, lanes: usize) -> usize {
        (self.get(profile) / lanes).clamp(1, 16)
    }

    /// The value as a group's size.
    pub(super) fn lanes(&self, profile: &Profile) -> usize {
        self.get(profile).max(profile.warp()).min(profile.max_lanes)
    }
}

/// The error for an override that names no knob, which would otherwise test or time nothing new.
pub(super) fn unknown_override(profile: &Profile) -> Option<Error> {
    let (name, _) = profile.overrides.iter().find(|(name, _)| !NAMES.contains(&name.as_str()))?;
    Some(Error::new(ErrorKind::InvalidInput, format!("the tuning table has no {name}")))
}

macro_rules! knobs {
    ($($name:ident $nvidia:literal $gpu:literal $cpu:literal)*) => {
        const NAMES: &[&str] = &[$(stringify!($name)),*];
        $(pub(super) const $name: Knob = Knob(stringify!($name), [$nvidia, $gpu, $cpu]);)*
    };
}

// LANES: a group's size. BYTES: the data that a lane holds at once. RESIDENT: the groups that should
// share a multiprocessor, which caps registers and sizes the grids that loop. THREADS: the same, in lanes.
knobs! {
    //                  NVIDIA  other GPU  CPU
    MAP_LANES           256     256        16
    MAP_BYTES           32      64         1024
    MAP_FILTER_GROUPS   64      64         64   // for each multiprocessor, after a filter
    MAP_TURNS_ROUND     1       1          0    // whether a map may start where the kernel before it has ended
    GRID_BYTES          64      64         64   // a lane that loads over half of this for a cell takes one cell
    GRID_THREADS        1024    256        16
    GRID_CELL_THREADS   1280    256        16   // if a lane takes one cell, which is small and has no loop
    GRID_STEPS          4       4          2    // a brick's places on the first axis,
    GRID_STENCIL_STEPS  8       4          2    // the same if the closure indexes a view, which makes finding a cell worth sharing,
    GRID_HEIGHT         4       4          2    // its rows
    GRID_WIDTH          64      64         8    // and its columns
    SQUARE_CELLS        16      4          4    // the most that a lane takes of a transposed square
    SQUARE_BYTES        16384   8192       8192 // the most that such a square holds

    COOPERATE_LIGHT_THREADS 1280 256       16   // for a user's kernel that keeps little in registers
    COOPERATE_THREADS   1024    256        16
    COOPERATE_HEAVY_THREADS 512 256        16   // for one that keeps much in registers

    REDUCE_LANES        512     256        4
    REDUCE_BYTES        128     128        256
    REDUCE_RESIDENT     2       4          8
    REDUCE_WAVES        16      1          1    // the most times that a long input's groups fill the device
    REDUCE_WAVE_ITEMS   32768   32768      32768 // the fewest for each group, if that is more than once
    REDUCE_LEAST_WARPS  4       1          1    // of a group, that a short input keeps busy
    REDUCE_THIN_RESIDENT 3      8          8    // if a lane holds one item

    SCAN_LANES          256     256        8
    SCAN_BYTES          384     128        2048
    SCAN_PACK_BYTES     32      16         16   // if nothing is stored
    SCAN_AHEAD          2       0          0    // prefetch distance, in tiles for two multiprocessors
    SCAN_AHEAD_OUT      1       0          0    // the same, if results are stored
    SCAN_RESIDENT       2       1          1
    SCAN_SHORT_UP_TO    16384   0          0    // items for each multiprocessor that get short tiles, if nothing is stored
    SCAN_SHORT_LANES    512     256        8
    SCAN_SHORT_BYTES    96      128        2048

    RAKE                8       8          8    // totals that a lane scans in local memory
    SPINE_BYTES         16384   16384      4096 // of the tiles' totals that are scanned at once

    COMPACT_LANES       256     256        8
    COMPACT_BYTES       128     96         2048
    COMPACT_RESIDENT    4       1          1
    COMPACT_AHEAD       5       0          0    // as SCAN_AHEAD
    OPEN_LANES          256     128        16   // if only the device knows the span
    OPEN_GROUPS         6       8          2    // for each multiprocessor
    SHARE_OUT_RESIDENT  4       1          1

    INDEX_BYTES         4       4          4    // 8 anyway from 2^32 keys
    KEYS_BY_PASSES      14000000 0          0   // fewer 4-byte keys take the stable passes
    KEYS_THIRD_ROUND    40000000 0          0   // from here, three rounds are faster than the passes
    FEW_KEYS            1024    256        128  // one group merges so many keys, with a lane for each
    KEYS_MAP_PERCENT    90      90         90   // floats get a map if a bin is this full
    KEYS_WIDE_BITS      8       6          8    // of a short segment of 8-byte keys, whose list of jobs is longer
    KEYS_LONG_BITS      0       2          0    // that a long segment takes beyond a short one, up to 8
    KEYS_BATCH          32      16         32   // tiles or jobs whose descriptions a group fetches at once
    KEYS_AHEAD_LANES    1024    256        64
    KEYS_AHEAD_FROM     14000000 30000000 30000000 // the first round also counts the second digit
    KEYS_OVERLAP        8       8          1    // local atomics in flight
    COUNT_LANES         512     256        64
    COUNT_THREADS       1024    2048       128
    SPLIT_LANES         1024    256        64
    SPLIT_TEAM          32      32         1
    SPLIT_BYTES         128     104        256
    SPLIT_THREADS       1024    256        128
    SPLIT_MIN_BITS      7       7          7
    SPLIT_BY_BUCKET     16384   0          0    // tiles up to this long are stored bucket by bucket
    SPLIT_CROWD         6       8          8    // a bin with over 1/n of a tile is crowded
    SPLIT_AHEAD         50      0          0    // percent of the next tile that is prefetched, and unless 0 the next job. Not for 8-byte keys
    SPLIT_STAGGER       13000   0          0    // as PAIRS_STAGGER
    FINISH_LANES        512     512        512
    FINISH_WINDOW       17      17         17
    FINISH_WINDOW_WIDE  17      9          17   // for 8-byte keys
    FINISH_BINS         12      12         12
    FINISH_THREADS      1024    4096       1024
    FINISH_TRIES        2       2          2    // window sorts before a merge sort

    PAIRS_LANES         512     256        4
    PAIRS_TEAM          0       16         0    // lanes that rank by marks; 0 is a warp, by ballots
    PAIRS_BYTES         128     112        8192
    PAIRS_THREADS       1024    256        16
    PAIRS_LONG_LANES    512     0          0
    PAIRS_LONG_BYTES    352     0          0
    PAIRS_BARE_BYTES    224     112        8192 // in place of that, if the values have no size
    PAIRS_LONG_FROM     3       0          0    // tiles for each multiprocessor
    PAIRS_AHEAD         75      0          0    // prefetch distance, in tiles for a hundred multiprocessors
    PAIRS_STAGGER       18000   0          0    // cycles between the first group's start and the last one's
    PAIRS_LONG_COPIES   32      1          1    // of each counter, for keys alone and in an argsort
    PAIRS_LOOK          4       1          1    // tiles read at once in a look-back

    ROUNDS_FROM         16000000 100000    0    // pairs with 8-byte keys that may go from the top digit; 0 is never
    ROUNDS_FROM_NARROW  30000000 4294967295 0    // the same for 4-byte keys
    ROUNDS_NARROW_ROOM  65536   0          0    // the local memory without which passes are faster for those
    UNIT_BLOCKS         1       4          1    // of the most local memory, that a multiprocessor holds
    ROUND_COST          13      11         12   // in tenths of a plain pass
    ROUND_LANES         512     256        4
    ROUND_BYTES         352     112        2048
    ROUND_THREADS       512     256        16
    ROUND_STAGGER       18000   0          0
    ROUND_COUNT_THREADS 1536    2048       128
    ROUND_PLAN_LANES    256     256        16
    JOB_COST            11      9          9
    JOB_CROWD_COST      22      22         22
    JOB_LANES           512     256        64
    JOB_WINDOW          17      17         29
    JOB_THREADS         1024    1024       128

    SHORT_LANES         128     128        4
    SHORT_BYTES         64      64         512
    SHORT_THREADS       1024    512        16
    TEAMS_UP_TO         1024    0          0    // the longest segment that lanes of one warp share
    TEAMS_LANES         128     128        4
    TEAMS_THREADS       1024    512        16
    WIDE_KEYS_FROM      5000000 5000000    20000 // keys of over 8 bytes; fewer get a merge sort

    SEGMENTS_LANES      128     128        4
    SEGMENTS_BYTES      128     64         1024
    SEGMENTS_RESIDENT   7       4          4
    SEGMENTS_WAVES      6       1          1    // as REDUCE_WAVES
    SEGMENTS_WAVE_RUNS  2       2          2    // the fewest runs for each warp, if there is more than one wave
    SEGMENTS_CHECKED    2       2          2    // offsets that a lane checks itself. More get a kernel of their own
    SEGMENTS_SHORT      48      48         48   // one lane reduces a piece up to this long, or twice that among many

    AXIS_LANES          256     256        4
    AXIS_BYTES          128     128        64   // of a lane that walks down columns
    AXIS_RESIDENT       3       1          1
    AXIS_FEW_RESIDENT   5       1          1    // if it has very few rows
    AXIS_THREADS        2048    2048       64   // such lanes for each multiprocessor, before each takes more rows
    AXIS_DEPTH          8       8          2    // the most that share the rows of a chunk
    AXIS_TILE_BYTES     64      64         1024 // that a lane loads of a tile of short rows
    AXIS_TILE_RESIDENT  6       1          1
    AXIS_TILE_ROWS      64      64         64   // rows are short if a tile holds so many

    TOP_LANES           1024    256        128  // for a long segment
    TOP_LOADS           8       8          4
    TOP_THREADS         1024    1024       128
    TOP_BY_FEW          512     512        512  // a smaller group takes up to so many keys for each lane
    TOP_BLOCKS_FROM     8192    8192       8192 // a segment of this length may be read by its blocks' maxima
    TOP_BY_ONE_GROUP    16000   16000      16000 // keys that it reads, beyond which buckets are faster
    TOP_BUCKET_KEYS     8192    2048       2048 // that a bucket has room for
    TOP_BUCKET_SAMPLES  32      32         32   // that are drawn among so many keys
    TOP_MOST_PARTS      20000   8192       2048 // of a sample. Each is compared with all others
    TOP_FILL_BYTES      64      32         128
    TOP_SORT_LANES      512     256        16   // for a bucket
    TOP_SHORT_LANES     64      128        4    // if each takes a segment
    TOP_LANE_STEPS      4096    4096       4096 // the most keys of such a segment, times k

    MERGE_LANES         256     256        32
    MERGE_WORDS         17      17         15
    MERGE_RESIDENT      8       1          1
    MERGE_SPLIT_LANES   128     64         16
    MERGE_SPLIT_THREADS 256     256        1    // for each multiprocessor, up to which lanes share a search
    MERGE_SORT_CUTS     1       0          0    // times that a short input's tiles may be halved
    MERGE_SORT_LANES    1024    256        64
    MERGE_SORT_WORDS    17      17         15
    MERGE_SORT_RESIDENT 2       1          1

    GROUP_LANES         512     256        4
    GROUP_BYTES         96      64         512
    GROUP_STAGED_BYTES  112     64         512  // if a tile is sorted for its operator
    GROUP_LOCAL_BYTES   114000  32768      65536
    GROUP_RESIDENT      2       4          4
    GROUP_ITEMS         10      12         31   // the most in a lane, also for buckets
    GROUP_AHEAD         1       0          0    // the tile that is prefetched
    BUCKET_LANES        512     256        4
    BUCKET_BYTES        128     128        512
    BUCKET_LOCAL_BYTES  114000  32768      65536
    BUCKET_RESIDENT     2       4          4
    BUCKET_BITS         9       7          6
    CACHE_KIB           32768   16384      65536 // a join partitions its probes if its table is larger

    HISTOGRAM_LANES     512     256        4
    HISTOGRAM_BYTES     128     64         256
    HISTOGRAM_SLOTS     11264   4096       4096
    HISTOGRAM_RESIDENT  3       8          2
    HISTOGRAM_WIDE_LANES 1024   256        4    // if a group has all the local memory
    HISTOGRAM_PARTS     6       2          2    // the most such groups that share the bins
}
