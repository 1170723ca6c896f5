//! Plain, slow f64 answers, for `orbweft validate` and the tests.

mod particles;

pub use particles::{accelerations, begin_step, end_step, gravity, relative_l2_error, sample, step, totals};
