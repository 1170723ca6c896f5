//! Plain, slow f64 answers, for `orbweft validate` and the tests.

mod bodies;
mod cloth;
mod fields;
mod particles;
mod thermostat;

pub use bodies::{body_totals, free_flight, gap, joint_gaps};
pub use cloth::{cloth_positions, cloths_alone};
pub use fields::{field_accelerations, field_forces};
pub use particles::{accelerations, begin_step, end_step, gravity, relative_l2_error, step, totals};
pub use thermostat::{diffused, threefry};

pub use crate::order::sample;
