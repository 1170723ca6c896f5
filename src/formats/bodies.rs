//! `bodies.csv`.

use std::io::{self, Write};

use glam::{DQuat, DVec3};

use super::table::write_row;

/// One body's row.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyRow {
    /// The origin of its frame.
    pub position: DVec3,
    /// From its frame to the world's.
    pub rotation: DQuat,
    /// That of its centre of mass.
    pub velocity: DVec3,
    /// In the world's frame.
    pub angular_velocity: DVec3,
    /// From fields.
    pub force: DVec3,
    /// From fields, about the centre of mass.
    pub torque: DVec3,
}

/// Writes the table, each number with the fewest digits that read back exactly.
pub fn write(mut out: impl Write, rows: impl IntoIterator<Item = BodyRow>) -> io::Result<()> {
    writeln!(out, "x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz,fx,fy,fz,tx,ty,tz")?;
    rows.into_iter().try_for_each(|row| {
        let vectors = [row.velocity, row.angular_velocity, row.force, row.torque].map(|vector| vector.to_array());
        write_row(
            &mut out,
            row.position.to_array().into_iter().chain(row.rotation.to_array()).chain(vectors.into_iter().flatten()),
        )
    })
}
