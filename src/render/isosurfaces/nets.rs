//! The surface where a grid has one value, by Gibson's surface nets: a vertex in each cell that the surface crosses,
//! and a quadrilateral round each edge.

use std::sync::Arc;

use glam::{DVec3, UVec3};

use crate::formats::Grid;
use crate::scene::{Interpolant, Interpolation};

/// Triangles that are anticlockwise from the side of the higher values, to which the normals point.
#[derive(Default)]
pub(super) struct Net {
    pub positions: Vec<DVec3>,
    pub normals: Vec<DVec3>,
    pub indices: Vec<u32>,
}

impl Net {
    pub fn of(grid: &Arc<Grid>, level: f64) -> Self {
        let (lattice, mut net) = (grid.lattice, Self::default());
        let smooth = Interpolant { grid: grid.clone(), interpolation: Interpolation::Cubic, periodic: false };
        let mut vertices = vec![0; lattice.node_count()];
        let is_mirrored = lattice.basis.determinant() < 0.0;
        for cell in lattice.nodes().filter(|node| (node + 1).cmplt(lattice.counts).all()) {
            let Some(crossing) = mean_crossing(grid, level, cell) else { continue };
            vertices[lattice.index(cell)] = net.positions.len() as u32;
            net.add_vertex(&smooth, level, lattice.position(crossing));

            // The other three cells round each edge from this cell's first node have come before it.
            let is_below = grid.at(cell) < level;
            for axis in 0..3 {
                let [along, u, v] = [0, 1, 2].map(|turn| UVec3::AXES[(axis + turn) % 3]);
                if cell.cmpge(u + v).all() && (grid.at(cell + along) < level) != is_below {
                    let corners = [cell, cell - u, cell - u - v, cell - v].map(|it| vertices[lattice.index(it)]);
                    let order = if is_below != is_mirrored { [0, 1, 2, 0, 2, 3] } else { [0, 2, 1, 0, 3, 2] };
                    net.indices.extend(order.map(|corner| corners[corner]));
                }
            }
        }
        net
    }

    /// A mean of crossings lies inside a curved surface, and one step of Newton's method brings it out.
    fn add_vertex(&mut self, smooth: &Interpolant, level: f64, position: DVec3) {
        let (value, gradient) = smooth.interpolate(position);
        let step = gradient * (level - value) / gradient.length_squared().max(f64::MIN_POSITIVE);
        self.positions.push(position + step.clamp_length_max(smooth.grid.lattice.voxel_volume().cbrt() / 4.0));
        self.normals.push(gradient.normalize_or(DVec3::Y));
    }
}

/// The mean of the points where the surface crosses a cell's edges, in lattice coordinates.
fn mean_crossing(grid: &Grid, level: f64, cell: UVec3) -> Option<DVec3> {
    let corner = |bits: usize| cell + (UVec3::splat(bits as u32) >> UVec3::new(0, 1, 2) & 1);
    let values: [f64; 8] = std::array::from_fn(|bits| grid.at(corner(bits)) - level);
    let (mut sum, mut count) = (DVec3::ZERO, 0.0);
    for (from, axis) in (0..8).flat_map(|from| (0..3).map(move |axis| (from, axis))) {
        let (start, end) = (values[from], values[from | 1 << axis]);
        if (start < 0.0) != (end < 0.0) {
            sum += corner(from).as_dvec3() + DVec3::AXES[axis] * start / (start - end);
            count += 1.0;
        }
    }
    (count > 0.0).then(|| sum / count)
}

#[cfg(test)]
mod tests {
    use glam::DMat3;

    use super::*;
    use crate::formats::Lattice;

    #[test]
    fn a_ball_is_closed_and_faces_outwards_on_any_basis() {
        for z in [0.1, -0.1] {
            let basis = DMat3::from_cols_array(&[0.1, 0.02, 0.0, 0.0, 0.12, 0.0, 0.01, 0.0, z]);
            let lattice = Lattice { counts: UVec3::splat(29), origin: basis * DVec3::splat(-14.0), basis };
            let net = Net::of(&Arc::new(Grid::from_fn(lattice, DVec3::length_squared)), 1.0);
            assert!(net.positions.iter().zip(&net.normals).all(|(position, normal)| position.distance(*normal) < 1e-3));
            let corners =
                net.indices.chunks(3).map(|face| [0, 1, 2].map(|corner| net.positions[face[corner] as usize]));
            let volume: f64 = corners.map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum();
            assert!((volume / 4.188_79 - 1.0).abs() < 0.01, "{volume}");
        }
    }
}
