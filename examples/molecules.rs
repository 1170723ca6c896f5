//! Writes the grids of the gallery's made-up molecules: `cargo run --example molecules`.

use std::f64::consts::TAU;
use std::fs::File;
use std::io::{self, Write};

use flate2::{Compression, write::GzEncoder};
use orbweft::formats::{Grid, Lattice, dx};
use orbweft::glam::{DVec3, dvec3};

/// e² / 4πε in water, in kcal/mol × Å.
const COULOMB: f64 = 332.06 / 80.0;

/// Beads of one radius, each with a charge.
struct Molecule {
    name: &'static str,
    radius: f64,
    beads: Vec<(DVec3, f64)>,
}

impl Molecule {
    /// The signed distance to the beads, with the creases between them filled in.
    fn distance(&self, point: DVec3) -> f64 {
        const BLEND: f64 = 0.5;
        let sum: f64 = self.beads.iter().map(|bead| ((self.radius - point.distance(bead.0)) / BLEND).exp()).sum();
        -BLEND * sum.ln()
    }

    /// Debye and Hückel's, softened within a bead.
    fn potential(&self, point: DVec3, screening: f64) -> f64 {
        let term = |&(centre, charge): &(DVec3, f64)| {
            let distance = point.distance(centre).hypot(self.radius / 2.0);
            COULOMB * charge * (-distance / screening).exp() / distance
        };
        self.beads.iter().map(term).sum()
    }

    /// Samples a function out to `margin` beyond the beads, to the nearest 1 / `steps`.
    fn save(&self, role: &str, spacing: f64, margin: f64, steps: f64, value: impl Fn(DVec3) -> f64) -> io::Result<()> {
        let half = self.beads.iter().map(|bead| bead.0.abs()).fold(DVec3::ZERO, DVec3::max) + self.radius + margin;
        let lattice = Lattice::centred((2.0 * half / spacing).ceil().as_uvec3() + 1, spacing);
        let file = File::create(format!("www/scenes/{}-{role}.dx.gz", self.name))?;
        let mut packed = io::BufWriter::new(GzEncoder::new(file, Compression::best()));
        dx::write(&mut packed, &Grid::from_fn(lattice, |point| (value(point) * steps).round() / steps + 0.0))?;
        packed.into_inner()?.finish().map(drop)
    }

    fn save_shape(&self) -> io::Result<()> {
        self.save("shape", 1.2, 3.5, 50.0, |point| self.distance(point).min(3.0))
    }

    /// What one protein needs to push another: its charges, its potential, its bulk and a soft wall.
    fn save_protein(&self) -> io::Result<()> {
        self.save_shape()?;
        self.save("potential", 2.5, 26.0, 200.0, |point| self.potential(point, 14.0))?;
        self.save("bulk", 2.0, 1.0, 20.0, |point| (0.5 - self.distance(point) / 2.0).clamp(0.0, 1.0))?;
        self.save("wall", 1.5, 3.0, 50.0, |point| (0.5 - self.distance(point)).max(0.0))?;
        let mut file = File::create(format!("www/scenes/{}.pqr", self.name))?;
        for ((DVec3 { x, y, z }, charge), serial) in self.beads.iter().filter(|bead| bead.1 != 0.0).zip(1..) {
            let radius = self.radius;
            writeln!(file, "ATOM  {serial:5}  CA  BED  {serial:4}    {x:8.3}{y:8.3}{z:8.3} {charge:7.4} {radius:6.4}")?;
        }
        Ok(())
    }
}

/// Points spread evenly over a sphere.
fn shell(count: u32, radius: f64) -> impl Iterator<Item = DVec3> {
    (0..count).map(move |i| {
        let (height, angle) = (1.0 - (2.0 * f64::from(i) + 1.0) / f64::from(count), f64::from(i) * TAU * 0.381_966);
        let ring = (1.0 - height * height).sqrt();
        dvec3(ring * angle.cos(), height, ring * angle.sin()) * radius
    })
}

/// Two turns of a double helix with the proportions of DNA, and a charge on each phosphate.
fn helix() -> Molecule {
    let rung = |pair: i32| {
        let (angle, height) = (f64::from(pair) * TAU / 10.5, f64::from(pair) * 3.4);
        let [a, b] = [angle, angle + 2.4].map(|angle| dvec3(9.0 * angle.cos(), height, -9.0 * angle.sin()));
        let base = move |share: f64| (a.lerp(b, share) * dvec3(0.75, 1.0, 0.75), 0.0);
        [(a, -1.0), (b, -1.0), base(0.1), base(0.37), base(0.63), base(0.9)]
    };
    Molecule { name: "helix", radius: 2.2, beads: (-10..=10).flat_map(rung).collect() }
}

/// A knobbly ball with a negative pocket, and a positive back.
fn receptor() -> Molecule {
    let pocket = dvec3(0.0, 11.0, 0.0);
    let places =
        [(110, 14.0), (55, 10.0), (20, 6.0), (4, 2.0)].into_iter().flat_map(|(count, radius)| shell(count, radius));
    let lumpy =
        places.map(|at| at * (1.0 + 0.12 * (at * dvec3(0.5, 0.37, 0.43) + 1.0).map(f64::sin).element_sum() / 2.0));
    let bead = |at: DVec3| (at, if at.distance(pocket) < 13.5 { -0.4 } else { 0.16 * f64::from(at.y < -8.0) });
    Molecule { name: "receptor", radius: 2.6, beads: lumpy.filter(|at| at.distance(pocket) > 10.5).map(bead).collect() }
}

/// A pear whose positive head fits the pocket.
fn ligand() -> Molecule {
    let head = shell(16, 4.2).chain([DVec3::ZERO]).map(|at| (at - DVec3::Y * 2.0, 0.36));
    let tail = [dvec3(0.0, 5.0, 0.0), dvec3(1.5, 8.0, 1.0), dvec3(-1.5, 10.5, 0.5), dvec3(0.5, 13.0, -1.0)];
    Molecule { name: "ligand", radius: 2.4, beads: head.chain(tail.map(|at| (at, -0.3))).collect() }
}

fn main() -> io::Result<()> {
    let helix = helix();
    helix.save_shape()?;
    helix.save("potential", 2.0, 28.0, 200.0, |point| helix.potential(point, 9.0))?;
    receptor().save_protein()?;
    ligand().save_protein()
}
