//! Lets a kernel run closures *quietly*: a failed check then sets `c->failed` and records nothing.
//!
//! An index of a captured view, or in a flat map of a slice, then needs no branch either, and reads some place within its memory instead.
//! The kernel throws away what a failed run has made, and runs the closures again in the ordinary way.

use super::Unit;

impl Unit {
    /// Gives the context `is_quiet` and `is_prechecked`, for the closures that are declared from here on.
    pub(super) fn allow_quiet_runs(&mut self) {
        self.member("bool", "is_quiet", "false");
        self.member("bool", "is_prechecked", "false");
        self.quiet_if = Some("true".into());
        self.append(
            "#undef fault\n#define fault(c, code, index, len) ((c)->failed = true, \
             !(c)->is_quiet && record_fault_of((c)->signals, (c)->caller, (c)->position, code, index, len))",
        );
    }

    /// The same for closures that get the cells of a grid. Before a prechecked run the kernel calls `SET_FIRST` with a cell,
    /// whose places are below 2^30. The lane's others follow it on the first axis, and are fewer than `steps`.
    pub(crate) fn prepare_for_cells(&mut self, dimensions: usize, steps: usize) {
        self.allow_quiet_runs();
        self.cells = Some([dimensions, steps]);
        let each = (0..dimensions).map(|axis| {
            self.member("u32", &format!("first{axis}"), "0");
            format!("c->first{axis} = cell[{axis}];")
        });
        let statements = String::from_iter(each);
        self.define("SET_FIRST(cell)", statements);
    }

    /// The same for a chain that `tile.h` reads. Call [`end_gathers`](Self::end_gathers) after its closures.
    pub(crate) fn prepare_for_gathers(&mut self) {
        self.allow_quiet_runs();
        self.gathers_quietly = true;
    }

    /// The condition for that chain's quiet runs, if those are safe and let its loads overlap. A loop's would not.
    pub(crate) fn end_gathers(&mut self) -> Option<String> {
        let gains = self.soft_checks > 0 && !self.is_heavy;
        let condition = self.quiet_condition().filter(|_| gains);
        (self.quiet_if, self.gathers_quietly) = (None, false);
        condition
    }

    /// The condition under which the closures so far can run quietly, unless a second run would repeat their effects.
    pub(crate) fn quiet_condition(&self) -> Option<String> {
        self.quiet_if.clone().filter(|_| !self.has_effects)
    }
}
