//! Cloth as a table, and as an OBJ file.

use std::io::{self, Write};

use glam::DVec3;

use super::mesh::Mesh;
use super::table::write_row;

/// Writes `cloth,x,y,z,vx,vy,vz`, from each cloth's positions and velocities.
pub fn write_table<'a>(
    mut out: impl Write,
    cloths: impl Iterator<Item = (&'a [DVec3], &'a [DVec3])>,
) -> io::Result<()> {
    writeln!(out, "cloth,x,y,z,vx,vy,vz")?;
    for (cloth, (positions, velocities)) in cloths.enumerate() {
        for (position, velocity) in positions.iter().zip(velocities) {
            write!(out, "{cloth},")?;
            write_row(&mut out, [position, velocity].into_iter().flat_map(DVec3::to_array))?;
        }
    }
    Ok(())
}

/// Writes each mesh as an object, with its vertices in their order at the given positions.
pub fn write_obj<'a>(mut out: impl Write, cloths: impl Iterator<Item = (&'a Mesh, &'a [DVec3])>) -> io::Result<()> {
    let (mut first_vertex, mut first_uv) = (1, 1);
    for (cloth, (mesh, positions)) in cloths.enumerate() {
        writeln!(out, "o cloth{cloth}")?;
        for (vertex, DVec3 { x, y, z }) in positions.iter().enumerate() {
            match mesh.colors.get(vertex) {
                Some([red, green, blue]) => writeln!(out, "v {x} {y} {z} {red} {green} {blue}")?,
                None => writeln!(out, "v {x} {y} {z}")?,
            }
        }
        mesh.uvs.as_flattened().iter().try_for_each(|uv| writeln!(out, "vt {} {}", uv.x, 1.0 - uv.y))?;
        for (index, triangle) in mesh.triangles.iter().enumerate() {
            let ([a, b, c], uv) = (triangle.map(|vertex| vertex as usize + first_vertex), first_uv + 3 * index);
            if mesh.uvs.is_empty() {
                writeln!(out, "f {a} {b} {c}")?;
            } else {
                writeln!(out, "f {a}/{uv} {b}/{} {c}/{}", uv + 1, uv + 2)?;
            }
        }
        (first_vertex, first_uv) = (first_vertex + positions.len(), first_uv + 3 * mesh.uvs.len());
    }
    Ok(())
}
