//! PQR files: a PDB's atoms, each with a charge and a radius.

use glam::DVec3;

use super::grid::{has_extension, unpack};
use super::{ParticleTable, rows};
use crate::{Error, Result};

/// Standard atomic weights, for the elements of proteins, nucleic acids and their usual ions.
#[rustfmt::skip]
const MASSES: [(&str, f64); 17] = [
    ("H", 1.008), ("C", 12.011), ("N", 14.007), ("O", 15.999), ("F", 18.998), ("P", 30.974), ("S", 32.06),
    ("K", 39.098), ("I", 126.9), ("NA", 22.99), ("MG", 24.305), ("CL", 35.45), ("CA", 40.078), ("MN", 54.938),
    ("FE", 55.845), ("CU", 63.546), ("ZN", 65.38),
];

/// One `ATOM` or `HETATM` record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Atom {
    /// In Å.
    pub position: DVec3,
    /// In elementary charges.
    pub charge: f64,
    /// In Å.
    pub radius: f64,
    /// In amu, from the element that the atom's name starts with. It is 1 if that is no common element.
    pub mass: f64,
}

pub(crate) fn recognises(name: &str) -> bool {
    has_extension(name, &["pqr"])
}

/// Reads the atoms of the first model. `name` goes into error messages.
pub fn read(name: &str, bytes: &[u8]) -> Result<Vec<Atom>> {
    let bytes = unpack(name, bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    let mut atoms = Vec::new();
    for (offset, line) in rows::lines(text) {
        let line = line.to_ascii_uppercase();
        let words = words(&line);
        match words.first().map(|record| record.trim_end_matches(|letter: char| letter.is_ascii_digit())) {
            Some(record) if record.ends_with("ATOM") || record.ends_with("HETATM") => {
                atoms.push(atom(&words).map_err(|cause| {
                    Error::input(format!("{name}, line {}", rows::line_number(text, offset)), cause)
                })?)
            }
            Some("ENDMDL") => break,
            _ => {}
        }
    }
    if atoms.is_empty() { Err(Error::input(name, "no ATOM or HETATM record found")) } else { Ok(atoms) }
}

/// The atoms as particles at rest.
pub(super) fn read_particles(name: &str, bytes: &[u8]) -> Result<ParticleTable> {
    let atoms = read(name, bytes)?;
    let mut table = ParticleTable::with_room(atoms.len(), name)?;
    atoms.iter().for_each(|atom| table.push(atom.mass, atom.position, DVec3::ZERO));
    Ok(table)
}

/// Each atom's `charge` or `radius`.
pub(super) fn read_column(name: &str, bytes: &[u8], column: &str) -> Result<Vec<f64>> {
    let pick: fn(&Atom) -> f64 = match column.to_ascii_lowercase().as_str() {
        "charge" => |atom| atom.charge,
        "radius" => |atom| atom.radius,
        _ => {
            return Err(Error::input(
                name,
                format!("a PQR file has the columns `charge` and `radius`, not `{column}`"),
            ));
        }
    };
    Ok(read(name, bytes)?.iter().map(pick).collect())
}

/// Splits at spaces, and where a minus sign has filled the gap between two fixed columns.
fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for mut word in line
        .split('#')
        .next()
        .unwrap_or(line)
        .split(|it: char| it.is_whitespace() || it == ';')
        .filter(|word| !word.is_empty())
    {
        while let Some(at) = word.as_bytes().windows(2).position(|pair| pair[0].is_ascii_digit() && pair[1] == b'-') {
            words.push(&word[..=at]);
            word = &word[at + 1..];
        }
        words.push(word);
    }
    words
}

/// The chain may be absent and names may touch, so the numbers are counted from the end.
fn atom(words: &[&str]) -> Result<Atom, String> {
    let is_element = |word: &str| word.len() <= 2 && word.starts_with(char::is_alphabetic);
    let words = words.split_last().filter(|(last, _)| is_element(last)).map_or(words, |(_, rest)| rest);
    let truncated = "truncated: a record ends with the residue's number, then x, y, z, charge and radius";
    let (labels, cells) = words.split_last_chunk::<5>().ok_or(truncated)?;
    // A long serial number touches the record's name.
    let names = labels.iter().skip(1).copied().skip_while(|word| word.parse::<u32>().is_ok());
    let names: Vec<&str> = names.collect();
    let has_mark = |cell: &str| cell.contains(['.', ',']);
    if names.len() < 2 || !has_mark(cells[0]) && !names[names.len() - 1].contains(char::is_numeric) {
        return Err(truncated.into());
    }
    let mut values = [0.0; 5];
    for ((value, cell), name) in values.iter_mut().zip(cells).zip(["x", "y", "z", "the charge", "the radius"]) {
        let cause = || format!("{name} is `{cell:.40}`, which is not a finite number");
        *value = rows::number(cell).filter(|value| value.is_finite()).ok_or_else(cause)?;
    }
    let [x, y, z, charge, radius] = values;
    Ok(Atom { position: DVec3::new(x, y, z), charge, radius, mass: mass(names[0], names[1]) })
}

/// `CA` is calcium only where it is a residue of its own, and otherwise an α-carbon.
fn mass(name: &str, residue: &str) -> f64 {
    let [name, residue] = [name, residue].map(|word| word.trim_matches(|letter: char| !letter.is_alphabetic()));
    let of = |symbol: &str| MASSES.iter().find(|entry| entry.0 == symbol).map(|entry| entry.1);
    let whole = of(name).filter(|_| name == residue || !matches!(name, "CA" | "NA"));
    whole.or_else(|| of(name.get(..1)?)).unwrap_or(1.0)
}
