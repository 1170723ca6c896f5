//! Plain, slow f64 answers, for `orbweft validate` and the tests.

mod bodies;
mod particles;

pub use bodies::{body_totals, free_flight, gap, joint_gaps};
pub use particles::{accelerations, begin_step, end_step, gravity, relative_l2_error, sample, step, totals};
