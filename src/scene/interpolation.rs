//! Reading a grid between its nodes, in f64.

use glam::{DVec3, IVec3};

use super::{Interpolant, Interpolation};

/// A coordinate this close below a cell's face is taken to be on it.
const ON_FACE: f64 = 1e-9;

impl Interpolant {
    /// The value and gradient at a point of its body's frame. Both are zero outside it.
    pub fn interpolate(&self, point: DVec3) -> (f64, DVec3) {
        let (lattice, cells) = (&self.grid.lattice, self.cells());
        let to_cells = lattice.basis.inverse();
        let coordinates = to_cells * (point - lattice.origin);
        let mut cell = (coordinates + ON_FACE).floor();
        if !self.periodic {
            if cell.min_element() < 0.0 || (coordinates - cells).max_element() > ON_FACE {
                return (0.0, DVec3::ZERO);
            }
            cell = cell.min(cells - 1.0);
        }
        let [x, y, z] = (coordinates - cell).to_array().map(|t| weights(self.interpolation, t));
        let (mut value, mut gradient) = (0.0, DVec3::ZERO);
        for (i, wx, dx) in x {
            for (j, wy, dy) in y {
                for (k, wz, dz) in z {
                    let weight = DVec3::new(dx * wy * wz, wx * dy * wz, wx * wy * dz).extend(wx * wy * wz);
                    if weight != glam::DVec4::ZERO {
                        let term = weight * self.at(cell.as_ivec3() + IVec3::new(i, j, k));
                        (value, gradient) = (value + term.w, gradient + term.truncate());
                    }
                }
            }
        }
        (value, to_cells.transpose() * gradient)
    }
}

/// Each nearby node's offset, weight, and the weight's derivative.
fn weights(interpolation: Interpolation, t: f64) -> [(i32, f64, f64); 4] {
    let s = 1.0 - t;
    match interpolation {
        Interpolation::Linear => [(-1, 0.0, 0.0), (0, s, -1.0), (1, t, 1.0), (2, 0.0, 0.0)],
        Interpolation::Cubic => [
            (-1, -t * s * s / 2.0, s * (2.0 * t - s) / 2.0),
            (0, 1.0 - t * t * (2.5 - 1.5 * t), t * (4.5 * t - 5.0)),
            (1, 1.0 - s * s * (2.5 - 1.5 * s), s * (5.0 - 4.5 * s)),
            (2, -s * t * t / 2.0, t * (t - 2.0 * s) / 2.0),
        ],
    }
}
